#include "records/protocols.hpp"

#include <algorithm>

#include "objects/bit_fields.hpp"
#include "objects/classes.hpp"
#include "objects/codec.hpp"
#include "records/constructors.hpp"
#include "records/lists.hpp"
#include "records/numpy.hpp"

namespace bindings {
namespace {

using Role = Field::Role;

Class& class_of(const Record& record) { return const_cast<Class&>(record.info()); }

bool is_index(PyObject* key) { return PyIndex_Check(key) != 0 && PySequence_Check(key) == 0; }

std::byte* item_at(const Record& record, Py_ssize_t index) {
  if (index < 0 || index >= record.length) fail(PyExc_IndexError, "index out of range");
  return record.item(static_cast<size_t>(index));
}

Py_ssize_t to_index(const Record& record, PyObject* key) {
  const Py_ssize_t index =
      without_unwinding([&] { return PyNumber_AsSsize_t(key, PyExc_IndexError); });
  if (index == -1 && PyErr_Occurred() != nullptr) throw PythonError{};
  return index < 0 ? index + record.length : index;
}

Ref slice_of(Record& record, PyObject* slice) {
  Py_ssize_t start = 0;
  Py_ssize_t stop = 0;
  Py_ssize_t step = 0;
  check(PySlice_Unpack(slice, &start, &stop, &step));
  const Py_ssize_t length = PySlice_AdjustIndices(record.length, &start, &stop, step);
  Ref view = record_view(class_of(record), record, record.item(length != 0 ? start : 0), length);
  if (length > 1) as_record(view).stride = record.stride * step;
  return view;
}

Ref copy_of_chosen(Record& record, PyObject* key) {
  const Ref positions = chosen_positions(record.size(), key);
  const Items chosen(positions.get());
  Ref object = new_record(class_of(record), chosen.size());
  Record& copy = as_record(object);
  Holdings holdings;
  chosen.for_each([&](size_t index, PyObject* position) {
    copy_item(record, to_index(record, position), copy.item(0), index * copy.item_size, holdings);
  });
  overwrite(copy.instance, copy.item(0), copy.item(0), copy.size() * copy.item_size, holdings);
  return object;
}

// NumPy may stop halfway, so it writes to a copy.
int assign_by_numpy(Record& record, PyObject* key, PyObject* value) {
  const Ref items = items_as_array(record);
  const Ref one = is_index(key) ? Ref::own(Py_BuildValue("[n]", to_index(record, key))) : Ref();
  PyObject* where = one ? one.get() : key;
  const Ref converted = Ref::own(
      PyObject_CallMethod(Ref::own(PyObject_GetItem(items.get(), where)).get(), "copy", nullptr));
  if (without_unwinding([&] { return PyObject_SetItem(converted.get(), Py_Ellipsis, value); }) != 0)
    return -1;
  return PyObject_SetItem(items.get(), where, converted.get());
}

bool holds_pointer(const Class& info, const std::byte* item) {
  return std::ranges::any_of(info.fields, [&](const Field& field) {
    const std::byte* place = item + field.offset;
    if (field.is_pointer()) return load<void*>(place) != nullptr;
    for (size_t at = 0; field.codec.cls != nullptr && at < field.size(); at += field.codec.size) {
      if (holds_pointer(*field.codec.cls, place + at)) return true;
    }
    return false;
  });
}

std::string repr(const Ref& value) { return utf8(Ref::own(PyObject_Repr(value.get())).get()); }

std::string describe_item(const Class& info, const std::byte* item);

std::string describe_run(const Codec& codec, const std::byte* first, Py_ssize_t stride,
                         size_t count) {
  constexpr size_t kShown = 16;
  std::string text;
  for (size_t index = 0; index < std::min(count, kShown); ++index, first += stride) {
    text += (index != 0 ? ", " : "") +
            (codec.cls != nullptr ? describe_item(*codec.cls, first) : repr(decode(codec, first)));
  }
  return text + (count > kShown ? ", ..." : "");
}

// No pointer is followed, and NumPy is not needed.
std::string describe_field(const Field& field, const std::byte* item) {
  if (field.bits != 0) return repr(read_bit_field(field, item));
  const std::byte* place = item + field.offset;
  if (field.is_pointer())
    return utf8(Ref::own(PyNumber_ToBase(make_int(load<void*>(place)).get(), 16)).get());
  if (field.role == Role::text) return repr(pack_str(field.codec, place, field.length));
  if (field.length == 0) return describe_run(field.codec, place, 0, 1);
  const size_t count = std::min<size_t>(count_of(item, field, field.length), field.length);
  return "[" + describe_run(field.codec, place, field.codec.size, count) + "]";
}

std::string describe_item(const Class& info, const std::byte* item) {
  std::string text;
  for (const Field& field : info.fields) {
    text.append(text.empty() ? "" : ", ")
        .append(field.name)
        .append("=")
        .append(describe_field(field, item));
  }
  return std::string(short_name(info.name)) + "(" + text + ")";
}

}  // namespace

PyObject* record_address(PyObject* self) { return PyLong_FromVoidPtr(as_record(self).item(0)); }

// One struct is bytes, and an array-like has an item for each struct.
int export_record(PyObject* self, Py_buffer* view, int flags) {
  return guarded(-1, [&] {
    Record& record = as_record(self);
    const auto asks = [flags](int flag) { return (flags & flag) == flag; };
    const bool needs_contiguous = !asks(PyBUF_STRIDES) || asks(PyBUF_C_CONTIGUOUS) ||
                                  asks(PyBUF_F_CONTIGUOUS) || asks(PyBUF_ANY_CONTIGUOUS);
    view->obj = nullptr;
    if (needs_contiguous && !record.is_contiguous())
      fail(PyExc_BufferError, "its items have gaps between them");
    const char* format = !asks(PyBUF_FORMAT) ? nullptr
                         : record.is_array() ? buffer_format(record.info()).c_str()
                                             : "b";
    check(PyBuffer_FillInfo(view, self, record.item(0), record.length * record.item_size,
                            record.read_only ? 1 : 0, flags));
    view->format = const_cast<char*>(format);
    if (record.is_array() && asks(PyBUF_ND)) {
      view->itemsize = record.item_size;
      view->shape = &record.length;
      view->strides = asks(PyBUF_STRIDES) ? &record.stride : nullptr;
    }
    return 0;
  });
}

PyObject* compare_records(PyObject* self, PyObject* other, int operation) {
  const Record& left = as_record(self);
  const Record* right = find_record(other, left.info());
  if (right == nullptr || (operation != Py_EQ && operation != Py_NE)) Py_RETURN_NOTIMPLEMENTED;
  bool is_equal = left.length == right->length && left.item_size == right->item_size;
  for (size_t index = 0; is_equal && index < left.size(); ++index) {
    is_equal = std::memcmp(left.item(index), right->item(index), left.item_size) == 0;
  }
  return PyBool_FromLong(static_cast<long>(is_equal == (operation == Py_EQ)));
}

PyObject* represent_record(PyObject* self) {
  return guarded([&] {
    Record& record = as_record(self);
    const Codec item{Codec::Kind::Record, record.info().size, &class_of(record)};
    const std::string items = describe_run(item, record.item(0), record.stride, record.size());
    if (record.length == 1) return make_str(items);
    return make_str("<" + std::to_string(record.length) + " of " + short_name(record.info().name) +
                    (items.empty() ? ">" : ": " + items + ">"));
  });
}

PyObject* reduce_record(PyObject* self, PyObject* /*unused*/) {
  return guarded([&] {
    const Record& record = as_record(self);
    const Ref bytes =
        Ref::own(PyByteArray_FromStringAndSize(nullptr, record.length * record.item_size));
    for (size_t index = 0; index < record.size(); ++index) {
      if (holds_pointer(record.info(), record.item(index))) {
        fail(PyExc_TypeError, "a " + std::string(type_name(self)) +
                                  " that holds a pointer cannot be pickled or copied");
      }
      std::memcpy(PyByteArray_AS_STRING(bytes.get()) + index * record.item_size, record.item(index),
                  record.item_size);
    }
    const Ref rebuild = attribute(reinterpret_cast<PyObject*>(Py_TYPE(self)), "from_buffer");
    const Ref state = optional_attribute(self, "__dict__");
    return Ref::own(
        Py_BuildValue("O(O)O", rebuild.get(), bytes.get(), state ? state.get() : Py_None));
  });
}

Py_ssize_t record_length(PyObject* self) { return as_record(self).length; }

PyObject* record_item(PyObject* self, Py_ssize_t index) {
  Record& record = as_record(self);
  // Every loop ends here, and unwinding is slow.
  if (index < 0 || index >= record.length)
    return PyErr_Format(PyExc_IndexError, "index out of range");
  return guarded([&] { return record_view(class_of(record), record, record.item(index)); });
}

PyObject* subscript(PyObject* self, PyObject* key) {
  return guarded([&] {
    Record& record = as_record(self);
    if (is_index(key))
      return record_view(class_of(record), record, item_at(record, to_index(record, key)));
    if (PySlice_Check(key)) return slice_of(record, key);
    if (PyUnicode_Check(key)) return Ref::own(PyObject_GetItem(items_as_array(record).get(), key));
    return copy_of_chosen(record, key);
  });
}

int assign_subscript(PyObject* self, PyObject* key, PyObject* value) {
  return guarded(-1, [&] {
    Record& record = as_record(self);
    if (value == nullptr) fail(PyExc_TypeError, "an item cannot be deleted");
    record.require_writable();
    if (PyUnicode_Check(key)) return PyObject_GenericSetAttr(self, key, value);
    Record* source = find_record(value);
    if (source == nullptr) return assign_by_numpy(record, key, value);
    if (&source->info() != &record.info()) fail_type(record.info().name, value);
    if (!is_index(key) && !PySlice_Check(key)) fail_type("an index or a slice", key);
    const Ref targets = PySlice_Check(key) ? slice_of(record, key)
                                           : record_view(class_of(record), record,
                                                         item_at(record, to_index(record, key)));
    Record& target = as_record(targets);
    if (target.length != source->length) {
      fail(size_error(), "expected " + std::to_string(target.length) + " items, got " +
                             std::to_string(source->length));
    }
    const Ref copy = copy_record(*source);  // The two may overlap.
    std::vector<std::byte> bytes(record.info().size);
    for (size_t index = 0; index < target.size(); ++index) {
      Holdings holdings;
      copy_item(as_record(copy), index, bytes.data(), 0, holdings);
      overwrite(target.instance, target.item(index), bytes.data(), bytes.size(), holdings);
    }
    return 0;
  });
}

}  // namespace bindings
