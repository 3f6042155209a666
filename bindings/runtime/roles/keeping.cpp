#include "roles/keeping.hpp"

#include <mutex>

namespace bindings {

// Dropping a keepsake runs Python code, so in each of these the caller's copy outlives the lock.

void Keeper::keep(uint64_t handle, std::shared_ptr<Keepsake> keepsake) {
  const std::lock_guard lock(mutex_);
  kept()[handle].swap(keepsake);
  if (!kept()[handle]) kept().erase(handle);
}

std::shared_ptr<Keepsake> Keeper::find(uint64_t handle) {
  const std::lock_guard lock(mutex_);
  const auto found = kept().find(handle);
  return found != kept().end() ? found->second : nullptr;
}

void Keeper::release(uint64_t handle, const std::shared_ptr<Keepsake>& keepsake) {
  const std::lock_guard lock(mutex_);
  const auto found = kept().find(handle);
  if (found != kept().end() && found->second == keepsake) kept().erase(found);
}

}  // namespace bindings
