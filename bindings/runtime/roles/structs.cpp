#include "roles/structs.hpp"

#include "python/text.hpp"
#include "structs/fields.hpp"
#include "structs/runs.hpp"

namespace bindings {
namespace {

bool is_address(PyObject* object) { return PyIndex_Check(object) != 0 && !has_length(object); }

void fill_item(Struct& records, std::byte* item, PyObject* value, std::span<const size_t> takes) {
  const std::span<const Field> fields = records.layout().fields;
  if (takes.empty() || find_struct(value) != nullptr) {
    Holdings holdings;
    encode(codec_of(*records.info), value, records.data, item - records.data, holdings);
    return hold(records, holdings);
  }
  if (PySequence_Check(value) == 0) return write_field(records, item, fields[takes[0]], value);
  const Items values(value);
  if (values.size() == 0 || values.size() > takes.size()) {
    refuse("expected 1 to ", takes.size(), " values, got ", values.size());
  }
  for (size_t index = 0; index < values.size(); ++index) {
    write_field(records, item, fields[takes[index]], values.item(index).get());
  }
}

Holdings prepare(Struct& self, Borrower& borrower) {
  Holdings holdings = prepare_for_call(self, borrower.checks() != nullptr);
  borrower.holdings(holdings);
  return holdings;
}

}  // namespace

StructPointer::StructPointer(PyObject* object, const Class& info, bool is_const) {
  if (object == Py_None) return;
  if (info.is_record() && is_address(object)) {
    address_ = reinterpret_cast<void*>(to_integer(object, kWidthOf<uintptr_t>));
    if (address_ == nullptr || is_const) return;
    // Such memory is the caller's, who may have chosen another version of the struct.
    for (const InitialValue& preset : info.layout->presets) {
      std::byte* place = static_cast<std::byte*>(address_) + preset.offset;
      if (load_integer(place, preset.size, false) == 0)
        store_integer(place, preset.size, preset.value);
    }
    return;
  }
  Struct& given = to_struct(object, info, info.is_record() ? ", an address or None" : " or None");
  if (!given.is_contiguous()) refuse("its items have gaps between them");
  given_ = given.read_only    ? copy_of(given)
           : given.is_array() ? view_of_all(given)
                              : Ref::share(object);
  address_ = as_struct(given_).data;
}

void StructPointer::inspect(Borrower& borrower) {
  if (given_) holdings_ = prepare(as_struct(given_), borrower);
}

void StructPointer::require_items(const Count& count) const {
  if (given_ && (as_struct(given_).is_array() || !as_struct(given_).is_foreign))
    count.require_at_most(as_struct(given_).size(), "item");
}

void StructPointer::require_target(const void* pointer, const Count& size, Checks checks) const {
  for (const Held& held : holdings_) {
    const std::optional<size_t> room = room_behind(pointer, held.object.get());
    if (!room) continue;
    size.require_at_most(*room, "byte");
    if (const Py_buffer* view = view_kept_by(held.object.get()))
      require_writable(*view, checks != nullptr);
  }
}

// Even where it is empty, a list of records is an array-like.
Ref Request::FieldResult::python() const {
  if (!field.is_list() || field.show != show_array_like) return read_field(self, self.data, field);
  return show_array_like(field.codec, run_of(self, self.data, field));
}

Request::Request(const Class& info) : object_(new_struct(info)) {
  store_all(info.layout->presets, self().data);
}

void Request::set(size_t index, PyObject* value) {
  if (value != nullptr) write_field(self(), self().data, field(index).field, value);
}

void Request::check(Borrower& borrower) {
  if (self().kept != nullptr) holdings_ = prepare(self(), borrower);
}

void Request::make_room(size_t list, size_t capacity, const char* name) {
  const Field& items = field(list).field;
  const Field& room = field(capacity).field;
  const Count count({load_integer(self().data + room.offset, room.codec.size, false)}, name);
  attach_list(self(), self().data, new_list(items, count.allocatable()), false);
  set_count(self().data, items, 0);
}

bool Request::wants_more(int status, size_t list, UntypedRoom& room) {
  const Field& items = field(list).field;
  const Width width{items.counter.size, items.counter.is_signed ? Sign::Signed : Sign::Unsigned};
  if (!room.wants_more(status, {count_of(self().data, items, 0)}, width)) return false;
  attach_list(self(), self().data, new_list(items, room.capacity()), true);
  return true;
}

AnyPointer GrowingStruct::get() {
  if (const size_t size = room_.capacity(); size > static_cast<size_t>(self().item_size)) {
    Ref larger = new_struct(*self().info, 1, size);
    Holdings holdings;
    copy_out(self(), self().data, as_struct(larger).data, 0, holdings);
    hold(as_struct(larger), holdings);
    object_ = std::move(larger);
  }
  return {self().data};
}

Batch::Batch(PyObject* object, const Class& info, const Count& count,
             std::initializer_list<size_t> takes, bool accepts_address) {
  if (accepts_address && is_address(object)) {
    items_ = reinterpret_cast<void*>(to_integer(object, kWidthOf<uintptr_t>));
    if (items_ == nullptr) count.require_at_most(0, "item");
    size_ = count.value();
    return;
  }
  if (Struct* given = find_struct(object, info)) {
    records_ = given->is_contiguous() && !given->read_only ? Ref::share(object) : copy_of(*given);
  } else {
    if (find_struct(object) != nullptr) fail_type(text(info.name, " or a list"), object);
    const Items items(object);
    records_ = new_struct(info, items.size());
    items.for_each([&](size_t index, PyObject* value) {
      fill_item(as_struct(records_), as_struct(records_).item(index), value, takes);
    });
  }
  size_ = as_struct(records_).size();
  count.require_at_most(size_, "item");
  if (size_ != 0) items_ = as_struct(records_).data;
}

void Batch::inspect(Borrower& borrower) {
  if (!records_) return;
  if (size_ != as_struct(records_).size()) refuse("its length changed during the call");
  holdings_ = prepare(as_struct(records_), borrower);
}

}  // namespace bindings
