#include "records/constructors.hpp"

#include <algorithm>
#include <array>

#include "core/memory.hpp"
#include "core/signature.hpp"
#include "records/classes.hpp"
#include "records/lists.hpp"
#include "records/numpy.hpp"
#include "roles/count.hpp"

namespace bindings {
namespace {

constexpr const char* kSizeKeyword = "size";

bool is_array(const Class& info) { return info.kind == Class::Kind::RecordArray; }

size_t to_length(PyObject* size) {
  if (size == nullptr) return 1;
  return Count(Extent::of(static_cast<int64_t>(to_integer(size, kWidthOf<int64_t>))), kSizeKeyword)
      .allocatable();
}

// Runs body(type, descriptor, arguments...) for a class method.
template <size_t Count, typename Body>
PyObject* class_method(const char* name, const char* parameters, PyObject* type,
                       PyObject* const* values, Py_ssize_t count, PyObject* names, Body body) {
  auto* cls = reinterpret_cast<PyTypeObject*>(type);
  try {
    std::array<PyObject*, Count> given{};
    Signature{parameters, Count, 1}.bind(values, count, names, given.data());
    return body(cls, record_descriptor(cls), given).release();
  } catch (...) {
    raise_current(std::string(short_name(cls->tp_name)) + "." + name + "()");
    return nullptr;
  }
}

// The record holds the buffer from the start, so that a refusal releases it.
Ref borrow(PyTypeObject* type, const Class& info, PyObject* exporter) {
  if (PyObject_CheckBuffer(exporter) == 0) fail_type("a buffer", exporter);
  Ref object = unplaced_record(type, info, 0);
  auto view = std::make_unique<Py_buffer>();
  check(PyObject_GetBuffer(exporter, view.get(), PyBUF_STRIDES));
  Record& record = as_record(object);
  record.instance.data = static_cast<std::byte*>(view->buf);
  record.read_only = view->readonly != 0;
  record.borrowed = view.release();
  return object;
}

Ref share_buffer(PyTypeObject* type, const Class& info, PyObject* buffer) {
  Ref object = borrow(type, info, buffer);
  Record& record = as_record(object);
  const Py_ssize_t size = record.borrowed->len;
  if (PyBuffer_IsContiguous(record.borrowed, 'C') == 0)
    fail(PyExc_ValueError, "expected a contiguous buffer");
  if (is_open_ended(info) && size > info.size) record.stride = record.item_size = size;
  if (is_array(info) ? size % record.item_size != 0 : size != record.item_size) {
    fail(PyExc_ValueError, std::string("expected ") + (is_array(info) ? "a multiple of " : "") +
                               std::to_string(info.size) + " bytes, got " + std::to_string(size));
  }
  record.length = size / record.item_size;
  return object;
}

bool is_true(PyObject* flag) {
  const int truth = flag != nullptr ? PyObject_IsTrue(flag) : 0;
  check(truth);
  return truth != 0;
}

std::byte* to_address(PyObject* pointer) {
  auto* address = reinterpret_cast<std::byte*>(to_integer(pointer, kWidthOf<uintptr_t>));
  if (address == nullptr) fail(PyExc_ValueError, "ptr must not be 0");
  return address;
}

Ref view_of(PyTypeObject* type, const Class& info, std::byte* address, size_t length,
            bool read_only, PyObject* owner) {
  Ref object = unplaced_record(type, info, length);
  Record& record = as_record(object);
  record.instance.data = address;
  record.read_only = read_only;
  record.owner = Py_XNewRef(owner);
  return object;
}

}  // namespace

// A subclass's own __init__ may take other arguments.
PyObject* new_record_object(PyTypeObject* type, PyObject* arguments, PyObject* keywords) {
  try {
    const Class& info = record_descriptor(type);
    PyObject* size = nullptr;
    if (is_array(info) && keywords != nullptr) size = PyDict_GetItemString(keywords, kSizeKeyword);
    if (is_array(info) && PyTuple_GET_SIZE(arguments) != 0) size = PyTuple_GET_ITEM(arguments, 0);
    return new_record(type, info, to_length(size)).release();
  } catch (...) {
    raise_current(std::string(short_name(type->tp_name)) + "()");
    return nullptr;
  }
}

int init_record(PyObject* self, PyObject* arguments, PyObject* keywords) {
  const Record& record = as_record(self);
  try {
    if (PyTuple_GET_SIZE(arguments) > (record.is_array() ? 1 : 0)) {
      fail(PyExc_TypeError, "give fields as keywords");
    }
    Py_ssize_t position = 0;
    PyObject* keyword = nullptr;
    PyObject* value = nullptr;
    while (keywords != nullptr && PyDict_Next(keywords, &position, &keyword, &value) != 0) {
      const std::string name = utf8(keyword);
      if (record.is_array() && name == kSizeKeyword && PyTuple_GET_SIZE(arguments) == 0) continue;
      if (std::ranges::find(record.info().fields, name, &Field::name) ==
          record.info().fields.end()) {
        fail(PyExc_TypeError, "there is no field '" + name + "'");
      }
      if (PyObject_GenericSetAttr(self, keyword, value) < 0) return -1;
    }
    return 0;
  } catch (...) {
    raise_current(std::string(short_name(record.info().name)) + "()");
    return -1;
  }
}

Ref share_array(PyTypeObject* type, const Class& info, PyObject* array) {
  if (!is_ndarray(array)) fail_type("a NumPy array", array);
  const Ref& wanted = dtype_of(const_cast<Class&>(info));
  const int is_equal =
      PyObject_RichCompareBool(attribute(array, "dtype").get(), wanted.get(), Py_EQ);
  check(is_equal);
  Ref object = is_equal != 0 ? borrow(type, info, array) : Ref();
  if (!object || as_record(object).borrowed->itemsize != info.size) {
    fail(PyExc_ValueError,
         "expected an array with the dtype of " + std::string(short_name(info.name)));
  }
  Record& record = as_record(object);
  const Py_buffer& view = *record.borrowed;
  if (is_array(info) ? view.ndim != 1 : view.len != info.size) {
    fail(PyExc_ValueError,
         is_array(info) ? "expected an array of one dimension" : "expected an array of one item");
  }
  record.length = view.len / view.itemsize;
  if (record.length > 1) record.stride = view.strides[0];
  return object;
}

PyObject* from_buffer(PyObject* type, PyObject* const* values, Py_ssize_t count, PyObject* names) {
  return class_method<1>("from_buffer", "buffer", type, values, count, names,
                         [](PyTypeObject* cls, const Class& info, auto& given) {
                           return share_buffer(cls, info, given[0]);
                         });
}

PyObject* from_data(PyObject* type, PyObject* const* values, Py_ssize_t count, PyObject* names) {
  return class_method<1>("from_data", "data", type, values, count, names,
                         [](PyTypeObject* cls, const Class& info, auto& given) {
                           return share_array(cls, info, given[0]);
                         });
}

PyObject* single_from_ptr(PyObject* type, PyObject* const* values, Py_ssize_t count,
                          PyObject* names) {
  const auto make = [](PyTypeObject* cls, const Class& info, auto& given) {
    const auto [pointer, flag, owner] = given;
    std::byte* address = to_address(pointer);
    const bool read_only = is_true(flag);
    if (owner != nullptr && owner != Py_None)
      return view_of(cls, info, address, 1, read_only, owner);
    Ref copy = new_record(cls, info, 1);
    if (!try_copy(as_record(copy).item(0), address, info.size))
      fail(PyExc_ValueError, "ptr points at no struct");
    as_record(copy).read_only = read_only;
    return copy;
  };
  return class_method<3>("from_ptr", "ptr\0readonly\0owner", type, values, count, names, make);
}

PyObject* array_from_ptr(PyObject* type, PyObject* const* values, Py_ssize_t count,
                         PyObject* names) {
  const auto make = [](PyTypeObject* cls, const Class& info, auto& given) {
    const auto [pointer, size, flag, owner] = given;
    std::byte* address = to_address(pointer);
    const size_t length = is_array(info) ? to_length(size) : 1;
    return view_of(cls, info, address, length, is_true(flag), owner);
  };
  return class_method<4>("from_ptr", "ptr\0size\0readonly\0owner", type, values, count, names,
                         make);
}

}  // namespace bindings
