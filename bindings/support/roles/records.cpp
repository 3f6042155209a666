#include "roles/records.hpp"

#include "records/fields.hpp"
#include "records/lists.hpp"

namespace bindings {
namespace {

void fill_item(Record& records, std::byte* item, PyObject* value, std::span<const size_t> takes) {
  const Class& info = records.info();
  if (takes.empty() || find_record(value) != nullptr) {
    Holdings holdings;
    kRecords.encode(info, value, item, 0, holdings);
    return overwrite(records.instance, item, item, info.size, holdings);
  }
  if (PySequence_Check(value) == 0) return write_field(records, item, info.fields[takes[0]], value);
  const Items values(value);
  if (values.size() == 0 || values.size() > takes.size()) {
    fail(PyExc_ValueError, "expected 1 to " + std::to_string(takes.size()) + " values, got " +
                               std::to_string(values.size()));
  }
  for (size_t index = 0; index < values.size(); ++index) {
    write_field(records, item, info.fields[takes[index]], values.item(index).get());
  }
}

}  // namespace

Ref pack_records(const Codec& codec, const void* items, size_t count) {
  Ref records = new_record(*codec.cls, count);
  if (count != 0) std::memcpy(as_record(records).item(0), items, count * codec.size);
  return records;
}

UntypedRecordPointer::UntypedRecordPointer(PyObject* object, const Class& info, bool is_const) {
  if (object == Py_None) return;
  if (PyIndex_Check(object) != 0 && PySequence_Check(object) == 0) {
    address_ = reinterpret_cast<void*>(to_integer(object, kWidthOf<uintptr_t>));
    // Such memory is the caller's, who may have chosen another version of the struct.
    for (const InitialValue& preset :
         address_ != nullptr && !is_const ? info.presets : decltype(info.presets)()) {
      std::byte* place = static_cast<std::byte*>(address_) + preset.offset;
      if (load_integer(place, preset.size, false) == 0)
        store_integer(place, preset.size, preset.value);
    }
    return;
  }
  Record& given = to_record(object, info, ", an address or None");
  if (!given.is_contiguous()) fail(PyExc_ValueError, "its items have gaps between them");
  record_ = given.read_only ? copy_record(given) : Ref::share(object);
  address_ = as_record(record_).item(0);
}

void UntypedRecordPointer::inspect() {
  if (record_) pins_ = prepare_for_call(as_record(record_));
}

Ref UntypedRequest::FieldResult::python() const {
  if (field.role != Field::Role::list || field.codec.cls == nullptr)
    return read_field(record, record.item(0), field);
  const ListItems list = items_of(record, record.item(0), field);
  Record& holder = as_record(list.holder);
  return record_view(*field.codec.cls, holder, holder.item(0), list.count);
}

UntypedRequest::UntypedRequest(Class& info) : object_(new_record(info)) {
  set_presets(info, record().item(0));
}

void UntypedRequest::set(size_t field, PyObject* value) {
  if (value != nullptr)
    write_field(record(), record().item(0), record().info().fields[field], value);
}

void UntypedRequest::check() {
  if (record().instance.kept != nullptr) pins_ = prepare_for_call(record());
}

void UntypedRequest::make_room(size_t list, size_t capacity, const char* name) {
  const Field& items = field(list).field;
  const Field& room = field(capacity).field;
  std::byte* item = record().item(0);
  const size_t count =
      Count({load_integer(item + room.offset, room.codec.size, false)}, name).allocatable();
  attach_list(record(), item, items, new_list(items, count), count);
  set_count(item, items, 0);
}

bool UntypedRequest::wants_more(int status, size_t list, UntypedRoom& room) {
  const Field& items = field(list).field;
  std::byte* item = record().item(0);
  if (!room.wants_more(status, {count_of(item, items, 0)}, {items.count_size, Sign::Unsigned}))
    return false;
  attach_list(record(), item, items, new_list(items, room.capacity()), room.capacity());
  return true;
}

void* UntypedRequest::grow_to(size_t size) {
  if (size > static_cast<size_t>(record().item_size)) {
    Ref larger = new_record(const_cast<Class&>(record().info()), 1, size);
    Holdings holdings;
    std::byte* item = as_record(larger).item(0);
    copy_item(record(), 0, item, 0, holdings);
    overwrite(as_record(larger).instance, item, item, size, holdings);
    object_ = std::move(larger);
  }
  return record().item(0);
}

UntypedBatch::UntypedBatch(PyObject* object, Class& info, const Count& count,
                           std::initializer_list<size_t> takes, bool accepts_address) {
  if (accepts_address && PyIndex_Check(object) != 0 && !has_length(object)) {
    items_ = reinterpret_cast<void*>(to_integer(object, kWidthOf<uintptr_t>));
    if (items_ == nullptr) count.require_at_most(0, "item");
    size_ = count.value();
    return;
  }
  if (Record* given = find_record(object, info)) {
    records_ =
        given->is_contiguous() && !given->read_only ? Ref::share(object) : copy_record(*given);
  } else {
    if (find_record(object) != nullptr) fail_type(std::string(info.name) + " or a list", object);
    const Items items(object);
    records_ = new_record(info, items.size());
    Record& records = as_record(records_);
    items.for_each([&](size_t index, PyObject* value) {
      fill_item(records, records.item(index), value, takes);
    });
  }
  size_ = as_record(records_).size();
  count.require_at_most(size_, "item");
  if (size_ != 0) items_ = as_record(records_).item(0);
}

void UntypedBatch::inspect() {
  if (records_) pins_ = prepare_for_call(as_record(records_));
}

}  // namespace bindings
