#include "records/record.hpp"

#include "core/items.hpp"
#include "objects/classes.hpp"
#include "records/classes.hpp"

namespace bindings {
namespace {

const Class kBytes{BINDINGS_PACKAGE "._internal.Record", Class::Kind::Record, 0,
                   alignof(std::max_align_t), ""};

Ref place_in(Ref object, Record& parent, std::byte* data) {
  Record& view = as_record(object);
  view.instance.data = data;
  view.instance.parent = &as_instance(Py_NewRef(parent.object()));
  view.read_only = parent.read_only;
  return object;
}

Ref decode_record(Class& info, const void* source) {
  Ref record = new_record(info);
  std::memcpy(as_record(record).item(0), source, info.size);
  return record;
}

void encode_record(const Class& info, PyObject* value, std::byte* target, size_t offset,
                   Holdings& holdings) {
  Record& source = to_record(value, info);
  if (source.length != 1)
    fail(size_error(), "expected 1 item, got " + std::to_string(source.length));
  copy_item(source, 0, target, offset, holdings);
}

}  // namespace

const Family kRecords{make_record_class, decode_record, encode_record};

void Record::require_writable() const {
  if (read_only)
    fail(PyExc_ValueError, "this " + std::string(short_name(info().name)) + " is read-only");
}

Record* find_record(PyObject* object) {
  const bool is_record = Py_TYPE(object)->tp_dealloc == deallocate_record ||
                         PyObject_TypeCheck(object, record_roots().any) != 0;
  return is_record ? &as_record(object) : nullptr;
}

Record* find_record(PyObject* object, const Class& info) {
  Record* record = find_record(object);
  return record != nullptr && &record->info() == &info ? record : nullptr;
}

Record& to_record(PyObject* object, const Class& info, const char* other_forms) {
  Record* record = find_record(object, info);
  if (record == nullptr) fail_type(std::string(info.name) + other_forms, object);
  if (record->length == 0) fail(size_error(), "expected at least 1 item, got 0");
  return *record;
}

Ref unplaced_record(PyTypeObject* type, const Class& info, size_t length) {
  Ref object = Ref::own(type->tp_alloc(type, 0));
  Record& record = as_record(object);
  record.instance.info = &info;
  record.length = static_cast<Py_ssize_t>(length);
  record.stride = record.item_size = info.size;
  return object;
}

Ref new_record(PyTypeObject* type, const Class& info, size_t length, size_t item_size) {
  Ref object = unplaced_record(type, info, length);
  Record& record = as_record(object);
  if (item_size > info.size) record.stride = record.item_size = static_cast<Py_ssize_t>(item_size);
  const size_t size = length * record.item_size;
  if (size <= record.small.size() && info.alignment <= Record::kSmallAlignment) {
    record.instance.data = record.small.data();
  } else {
    record.memory = PyMem_Calloc(size + info.alignment, 1);
    if (record.memory == nullptr) throw std::bad_alloc();
    const uintptr_t mask = info.alignment - 1;
    record.instance.data =
        reinterpret_cast<std::byte*>((reinterpret_cast<uintptr_t>(record.memory) + mask) & ~mask);
  }
  for (const InitialValue& initial : info.initial) {
    for (size_t index = 0; index < length; ++index) {
      store_integer(record.item(index) + initial.offset, initial.size, initial.value);
    }
  }
  return object;
}

Ref new_record(Class& info, size_t length, size_t item_size) {
  return new_record(python_class(info), info, length, item_size);
}

Ref record_view(Class& info, Record& parent, std::byte* data, size_t length) {
  return place_in(unplaced_record(python_class(info), info, length), parent, data);
}

void copy_item(Record& source, size_t index, std::byte* target, size_t offset, Holdings& holdings) {
  copy_out(source.instance, source.item(index), target, offset, holdings);
}

Ref copy_record(Record& original) {
  Ref object = new_record(const_cast<Class&>(original.info()), original.size(), original.item_size);
  Record& copy = as_record(object);
  Holdings holdings;
  for (size_t index = 0; index < copy.size(); ++index) {
    std::memcpy(copy.item(index), original.item(index), copy.item_size);
    copy_item(original, index, copy.item(0), index * copy.item_size, holdings);
  }
  overwrite(copy.instance, copy.item(0), copy.item(0), copy.size() * copy.item_size, holdings);
  return object;
}

Ref new_bytes(size_t size) { return new_record(record_roots().single, kBytes, 1, size); }

Ref bytes_view(Record& parent, std::byte* data, size_t size) {
  Ref view = place_in(unplaced_record(record_roots().single, kBytes, 1), parent, data);
  as_record(view).stride = as_record(view).item_size = static_cast<Py_ssize_t>(size);
  return view;
}

void deallocate_record(PyObject* object) {
  Record& record = as_record(object);
  PyObject_GC_UnTrack(object);
  if (record.memory != nullptr) PyMem_Free(record.memory);
  if (record.borrowed != nullptr) {
    PyBuffer_Release(record.borrowed);
    delete record.borrowed;
  }
  Py_XDECREF(record.owner);
  deallocate_instance(object);
}

int traverse_record(PyObject* object, visitproc visit, void* arg) {
  const Record& record = as_record(object);
  if (record.borrowed != nullptr) Py_VISIT(record.borrowed->obj);
  Py_VISIT(record.owner);
  return traverse_instance(object, visit, arg);
}

}  // namespace bindings
