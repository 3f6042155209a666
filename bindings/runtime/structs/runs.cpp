#include "structs/runs.hpp"

#include "os/memory.hpp"
#include "python/items.hpp"
#include "python/text.hpp"

namespace bindings {

using Role = Field::Role;

size_t count_of(const std::byte* item, const Field& field, size_t otherwise) {
  const Counter& counter = field.counter;
  return field.is_counted() ? load_integer(item + counter.offset, counter.size, counter.is_signed)
                            : otherwise;
}

void set_count(std::byte* item, const Field& field, size_t count) {
  if (field.is_counted()) store_integer(item + field.counter.offset, field.counter.size, count);
}

size_t capacity_of(const Struct& self, const Field& field) {
  const bool runs_on = self.item_size > self.info->size && &field == &self.layout().fields.back();
  return runs_on ? (self.item_size - field.offset) / field.codec.size : field.length;
}

Ref new_list(const Field& field, size_t count) {
  Ref list = field.codec.kind == Codec::Kind::Struct
                 ? new_struct(*field.codec.cls, count)
                 : new_struct(bytes_class(), count * field.codec.size);
  as_struct(list).field = &field;
  return list;
}

size_t capacity_of(const Struct& list) { return list.bytes().size() / list.field->codec.size; }

// An empty list is stored as NULL.
Struct* list_behind(const HeldPointer& pointer) {
  Struct* list = pointer.held ? find_struct(pointer.held.get()) : nullptr;
  if (list == nullptr || list->field == nullptr) return nullptr;
  return pointer.address == (list->length != 0 ? list->data : nullptr) ? list : nullptr;
}

Ref copy_foreign_list(const Field& field, const void* items, size_t count) {
  if (count > kMaxItems) return {};
  Ref list = new_list(field, count);
  const std::span bytes = as_struct(list).bytes();
  const bool is_copied =
      items == nullptr || count == 0 || os::try_copy(bytes.data(), items, bytes.size());
  return is_copied ? list : Ref();
}

void attach_list(Struct& self, std::byte* item, const Ref& list, bool sets_count) {
  const Field& field = *as_struct(list).field;
  const size_t count = capacity_of(as_struct(list));
  const Width width{field.counter.size, field.counter.is_signed ? Sign::Signed : Sign::Unsigned};
  if (sets_count && field.is_counted() && !width.holds(static_cast<int64_t>(count))) {
    fail(size_error(), text(count, " items are too many for ", field.counter.name));
  }
  const void* pointer = count != 0 ? as_struct(list).data : nullptr;
  overwrite(self, item + field.offset, &pointer, sizeof pointer, {{0, list}});
  if (sets_count) set_count(item, field, count);
}

Run run_of(Struct& self, std::byte* item, const Field& field) {
  const auto used = [&](size_t all) { return std::min(count_of(item, field, all), all); };
  if (!field.is_list()) {
    return {Ref::share(self.object()), item + field.offset, used(capacity_of(self, field))};
  }
  const HeldPointer pointer = held_pointer_of(self, item + field.offset);
  // Another member of a union may have put its own list there.
  if (Struct* list = list_behind(pointer); list != nullptr &&
                                           list->field->codec.cls == field.codec.cls &&
                                           list->field->codec.size == field.codec.size) {
    const size_t all = capacity_of(*list);
    return {pointer.held, list->data, field.role == Role::list ? all : used(all)};
  }
  const bool is_followed =
      field.role == Role::lent_list || (field.role != Role::list && pointer.address != nullptr);
  const size_t count = is_followed ? count_of(item, field, 0) : 0;
  const Ref copy = copy_foreign_list(field, pointer.address, count);
  if (!copy) refuse("it does not point at ", field.counter.name, " items");
  return {copy, as_struct(copy).data, count};
}

Ref show_bytes(const Codec& codec, const Run& run) {
  return pack_bytes(codec, run.first, run.count);
}

Ref show_text(const Codec& codec, const Run& run) {
  return pack_bytes(codec, run.first, strnlen(reinterpret_cast<const char*>(run.first), run.count));
}

Ref show_str(const Codec& codec, const Run& run) { return pack_str(codec, run.first, run.count); }

Ref show_items(const Codec& codec, const Run& run) {
  Struct& holder = as_struct(run.holder);
  return make_list(run.count, [&](size_t index) {
    std::byte* place = run.first + index * codec.size;
    if (codec.kind == Codec::Kind::Struct) return make_view(*codec.cls, holder, place);
    if (codec.kind != Codec::Kind::Cell) return decode_scalar(codec, place);
    return holder.cell_at(*codec.cls, place);
  });
}

// Programs change one item, and then assign several of it.
Ref show_copies(const Codec& codec, const Run& run) {
  return make_list(run.count, [&](size_t index) {
    std::byte* place = run.first + index * codec.size;
    if (codec.kind != Codec::Kind::Struct) return decode_scalar(codec, place);
    return copy_of(as_struct(make_view(*codec.cls, as_struct(run.holder), place)));
  });
}

Ref show_array_like(const Codec& codec, const Run& run) {
  return make_view(*codec.cls, as_struct(run.holder), run.first, run.count);
}

}  // namespace bindings
