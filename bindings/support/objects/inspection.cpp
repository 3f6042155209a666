#include "objects/inspection.hpp"

#include <algorithm>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "objects/block.hpp"

namespace bindings {
namespace {

// Only a list whose items point back at it comes near this.
constexpr int kMaxDepth = 32;

void require_items(const std::byte* record, const Field& field, size_t length) {
  if (field.count_name == nullptr) return;
  const uint64_t count = load_integer(record + field.count_offset, field.count_size, true);
  if (count <= length) return;
  fail(size_error(), text(field.count_name, " is ", static_cast<int64_t>(count), ", but ",
                          field.name, " has a length of ", length));
}

Holdings holdings_in(const Ref& kept, std::span<std::byte> bytes) {
  Holdings holdings;
  for_each_kept(kept.get(), bytes.data(), bytes.size(),
                [&](size_t offset, PyObject* /*key*/, PyObject* held) {
                  holdings.push_back({offset, Ref::share(held)});
                });
  return holdings;
}

class Check final : public Inspector {
 public:
  Check(std::span<std::byte> items, Holdings& holdings, int depth)
      : items_(items), holdings_(holdings), depth_(depth) {}

  void run(const Class& info) {
    if (depth_ == kMaxDepth) refuse("its lists hold each other");
    std::ranges::sort(holdings_, {}, &Held::offset);
    for (const Held& held : holdings_) check_held(held);
    for (size_t offset = 0; offset < items_.size(); offset += info.size) {
      nested(info.definition(), &items_[offset]);
    }
  }

  // A list that is set has been checked by what holds it.
  void list(std::byte* item, const Field& field) override {
    if (load<void*>(item + field.offset) == nullptr) require_items(item, field, 0);
  }

  void buffer(std::byte* pointer, const char* name, Extent size) override {
    const auto offset = static_cast<size_t>(pointer - items_.data());
    const auto held = std::ranges::lower_bound(holdings_, offset, {}, &Held::offset);
    if (held == holdings_.end() || held->offset != offset) return;
    const std::optional<size_t> room = room_in(held->object.get(), load<void*>(pointer));
    if (!room || size.value <= *room) return;
    fail(size_error(),
         text("the copy reaches ", size.value, " bytes into ", name, ", which has ", *room));
  }

 private:
  void check_held(const Held& held) const {
    PyObject* object = held.object.get();
    if (PyCapsule_IsValid(object, kOutlivesCall) != 0 && PyCapsule_GetContext(object) == nullptr) {
      PyCapsule_SetContext(object, Py_NewRef(object));
    }
    if (!is_block(object)) return;
    Block& block = as_block(object);
    const Field& field = *block.field;
    // Another member of a union can cover the pointer without covering the rest of its struct.
    const size_t end =
        std::max(field.offset + sizeof(void*), size_t{field.count_offset} + field.count_size);
    if (held.offset < field.offset || held.offset - field.offset + end > items_.size()) return;
    if (!is_target(load<std::byte*>(&items_[held.offset]), block)) return;
    require_items(&items_[held.offset - field.offset], field, block.length);
    if (field.codec.kind != Codec::Kind::Struct) return;
    const std::span inner(block.instance.data, block.length * field.codec.size);
    Holdings inner_holdings = holdings_in(kept_by(block.instance), inner);
    Check(inner, inner_holdings, depth_ + 1).run(*field.codec.cls);
  }

  std::span<std::byte> items_;
  Holdings& holdings_;
  int depth_;
};

}  // namespace

void check_structs(const Class& info, std::span<std::byte> items, Holdings& holdings) {
  Check(items, holdings, 0).run(info);
}

Ref pin_and_check(Instance& instance) {
  Ref kept = kept_by(instance);
  if (!kept && instance.info->definition().inspect == nullptr) return kept;
  const std::span bytes(instance.data, instance.info->size);
  Holdings holdings = holdings_in(kept, bytes);
  check_structs(*instance.info, bytes, holdings);
  return kept;
}

}  // namespace bindings
