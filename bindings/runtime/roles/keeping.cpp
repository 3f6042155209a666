#include "roles/keeping.hpp"

#include <mutex>

namespace bindings {
namespace {

struct Note : Keepsake {
  explicit Note(Extent value) : value(value) {}
  Extent value;
};

}  // namespace

// Dropping a keepsake runs Python code, so in each of these a copy outlives the lock.

void Keeper::keep(uint64_t handle, uint64_t slot, std::shared_ptr<Keepsake> keepsake) {
  Keepsakes former;
  const std::lock_guard lock(mutex_);
  Keepsakes& current = kept()[handle];
  auto changed = std::make_shared<std::remove_const_t<Keepsakes::element_type>>();
  if (current) *changed = *current;
  changed->erase(slot);
  if (keepsake) changed->emplace(slot, std::move(keepsake));
  former = std::exchange(current, changed);
  if (changed->empty()) kept().erase(handle);
}

Keepsakes Keeper::find(uint64_t handle) {
  const std::lock_guard lock(mutex_);
  const auto found = kept().find(handle);
  return found != kept().end() ? found->second : nullptr;
}

void Keeper::release(uint64_t handle, const Keepsakes& keepsakes) {
  const std::lock_guard lock(mutex_);
  const auto found = kept().find(handle);
  if (found != kept().end() && found->second == keepsakes) kept().erase(found);
}

void Keeper::note(uint64_t handle, uint64_t slot, Extent value) {
  keep(handle, slot, std::make_shared<Note>(value));
}

Extent Keeper::noted(uint64_t slot, Extent handle) {
  const std::lock_guard lock(mutex_);
  const auto all = kept().find(handle.bits());
  const auto* note = all != kept().end() && all->second->contains(slot)
                         ? dynamic_cast<Note*>(all->second->at(slot).get())
                         : nullptr;
  return note != nullptr ? note->value : Extent{0, true};
}

Kept::Kept(Keeper& keeper, uint64_t handle)
    : keeper_(keeper), handle_(handle), keepsakes_(keeper.find(handle)) {}

Kept::~Kept() = default;

void Kept::refresh() const {
  if (!keepsakes_) return;
  for (const auto& [slot, keepsake] : *keepsakes_) keepsake->refresh();
}

void Kept::lend(Borrower& borrower) const {
  if (!keepsakes_) return;
  for (const auto& [slot, keepsake] : *keepsakes_) keepsake->lend(borrower);
}

}  // namespace bindings
