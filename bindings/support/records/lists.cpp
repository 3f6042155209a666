#include "records/lists.hpp"

#include <algorithm>

#include "core/items.hpp"
#include "core/memory.hpp"

namespace bindings {
namespace {

using Role = Field::Role;

// Only a list whose items point back at it comes near this.
constexpr int kMaxDepth = 32;

size_t capacity_of(Record& list, const Field& field) {
  return list.size() * list.item_size / field.codec.size;
}

// The record that the pointer still points at, if any.
Record* held_list(const HeldPointer& pointer) {
  Record* list = pointer.held ? find_record(pointer.held.get()) : nullptr;
  return list != nullptr && list->item(0) == pointer.address ? list : nullptr;
}

void require_room(const std::byte* item, const Field& field, size_t capacity) {
  const size_t count = count_of(item, field, 0);
  if (count <= capacity) return;
  fail(size_error(), std::string(field.count_name) + " is " + std::to_string(count) + ", but " +
                         field.name + " has a length of " + std::to_string(capacity));
}

class CountCheck {
 public:
  void check(Record& record) {
    if (++depth_ > kMaxDepth) fail(PyExc_ValueError, "its lists hold each other");
    const Ref kept = kept_by(record.instance);
    if (kept) pins.push_back(kept);
    for (size_t index = 0; index < record.size(); ++index) {
      check_item(record.info(), record.item(index), record.item_size, kept.get());
    }
    --depth_;
  }

  std::vector<Ref> pins;

 private:
  void check_item(const Class& info, std::byte* item, size_t size, PyObject* kept) {
    for (const Field& field : info.fields) {
      // Nothing says which member of a union is in use.
      if (std::ranges::count(info.fields, field.offset, &Field::offset) > 1 &&
          field.codec.cls != nullptr)
        continue;
      if (field.role == Role::list || field.role == Role::byte_list) {
        check_list(item, field, kept);
        continue;
      }
      const bool runs_on = is_open_ended(info) && &field == &info.fields.back() && size > info.size;
      require_room(item, field, runs_on ? size - field.offset : field.length);
      if (field.codec.cls == nullptr) continue;
      const size_t count = count_of(item, field, std::max<size_t>(field.length, 1));
      for (size_t index = 0; index < count; ++index) {
        check_item(*field.codec.cls, item + field.offset + index * field.codec.size,
                   field.codec.size, kept);
      }
    }
  }

  void check_list(std::byte* item, const Field& field, PyObject* kept) {
    const HeldPointer pointer = held_pointer_in(kept, item + field.offset);
    if (pointer.address == nullptr) return require_room(item, field, 0);
    if (Record* list = held_list(pointer)) {
      require_room(item, field, capacity_of(*list, field));
      check(*list);
    }
  }

  int depth_ = 0;
};

}  // namespace

size_t count_of(const std::byte* item, const Field& field, size_t otherwise) {
  if (field.count_name == nullptr) return otherwise;
  return load_integer(item + field.count_offset, field.count_size, false);
}

void set_count(std::byte* item, const Field& field, size_t count) {
  if (field.count_name != nullptr)
    store_integer(item + field.count_offset, field.count_size, count);
}

Ref new_list(const Field& field, size_t count) {
  return field.codec.cls != nullptr ? new_record(*field.codec.cls, count)
                                    : new_bytes(count * field.codec.size);
}

ListItems items_of(Record& record, std::byte* item, const Field& field) {
  const HeldPointer pointer = held_pointer_of(record.instance, item + field.offset);
  Record* list = held_list(pointer);
  if (list != nullptr && (field.codec.cls == nullptr || &list->info() == field.codec.cls)) {
    const size_t capacity = capacity_of(*list, field);
    return {Ref::share(list->object()), std::min(count_of(item, field, capacity), capacity)};
  }
  const void* items = pointer.address;
  const size_t count = items != nullptr ? count_of(item, field, 0) : 0;
  Ref copy = count <= kMaxItems ? new_list(field, count) : Ref();
  if (!copy ||
      (count != 0 && !try_copy(as_record(copy).item(0), items, count * field.codec.size))) {
    fail(PyExc_ValueError, "it does not point at " + std::string(field.count_name) + " items");
  }
  return {std::move(copy), count};
}

void attach_list(Record& record, std::byte* item, const Field& field, const Ref& list,
                 size_t count) {
  if (field.count_name != nullptr &&
      !Width{field.count_size, Sign::Unsigned}.holds(static_cast<int64_t>(count))) {
    fail(size_error(), std::to_string(count) + " items are too many for " + field.count_name);
  }
  const void* pointer = count != 0 ? as_record(list).item(0) : nullptr;
  overwrite(record.instance, item + field.offset, &pointer, sizeof pointer, {{0, list}});
  set_count(item, field, count);
}

bool is_open_ended(const Class& info) {
  return info.kind == Class::Kind::Record && !info.fields.empty() &&
         info.fields.back().role == Role::text && info.fields.back().count_name != nullptr;
}

void set_presets(const Class& info, std::byte* item) {
  for (const InitialValue& preset : info.presets)
    store_integer(item + preset.offset, preset.size, preset.value);
}

Ref prepare_for_call(Record& record) {
  CountCheck counts;
  counts.check(record);
  for (size_t index = 0; index < record.size(); ++index)
    set_presets(record.info(), record.item(index));
  if (counts.pins.empty()) return {};
  return make_list(counts.pins.size(), [&](size_t index) { return counts.pins[index]; });
}

}  // namespace bindings
