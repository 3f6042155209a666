#include "roles/checks.hpp"

#include "core/text.hpp"
#include "objects/enums.hpp"
#include "tensors/streams.hpp"

namespace bindings {
namespace {

using Holds = Class::Holds;

[[noreturn]] void refuse_class(PyObject* object, const Class& info) {
  const char* other = info.holds == Holds::Stream         ? ", another library's stream"
                      : info.holds == Holds::DeviceMemory ? ", a tensor"
                                                          : "";
  fail_type(text("a ", short_name(info.name), other, " or an int"), object);
}

}  // namespace

std::optional<ForeignTensor> tensor_for(PyObject* object, const Class& info) {
  if (info.holds != Holds::DeviceMemory || object == Py_None || is_number(object)) {
    return std::nullopt;
  }
  return find_tensor(object);
}

// CuPy and JAX offer a buffer, and refuse it for device memory.
std::optional<ForeignTensor> tensor_unless_buffer(PyObject* object) {
  if (object == Py_None || is_number(object)) return std::nullopt;
  if (Py_buffer view; PyObject_CheckBuffer(object) != 0) {
    if (PyObject_GetBuffer(object, &view, PyBUF_STRIDES) == 0) {
      PyBuffer_Release(&view);
      return std::nullopt;
    }
    PyErr_Clear();
  }
  return find_tensor(object);
}

void refuse_handle(PyObject* object, const char* wanted) {
  if (is_cell(object) && as_instance(object).info->kind == Class::Kind::Handle)
    fail_type(wanted, object);
}

uint64_t to_number(PyObject* object, Width width, bool checks) {
  if (checks && !is_cell(object) && PyIndex_Check(object) == 0) fail_type("an int", object);
  if (checks) refuse_handle(object, "an int");
  return convert_integer(object, width);
}

uint64_t to_handle(PyObject* object, const Class& info, bool checks) {
  if (!checks || object == Py_None) return to_cell(object, width_of(info));
  if (is_cell(object)) {
    const Class& own = *as_instance(object).info;
    const bool are_numbers = own.holds == Holds::Number && info.holds == Holds::Number;
    if (own.identity != info.identity && !are_numbers) refuse_class(object, info);
  } else if (PyLong_Check(object)) {
    if (info.holds != Holds::Number && is_enum_member(object)) refuse_class(object, info);
  } else {
    if (const auto tensor = tensor_for(object, info)) return tensor->device_address();
    if (const auto stream = info.holds == Holds::Stream ? find_stream(object) : std::nullopt) {
      return *stream;
    }
    if (!is_number(object)) refuse_class(object, info);
  }
  return to_cell(object, width_of(info));
}

uint64_t to_handle(PyObject* object, const Class& info, bool checks, const Class& other) {
  const bool is_other = is_cell(object) && as_instance(object).info->identity == other.identity;
  return to_handle(object, is_other ? other : info, checks);
}

uint64_t to_handle(PyObject* object, const Class& info, bool checks, const Count& size, Rows rows) {
  const auto tensor = tensor_for(object, info);
  if (!tensor) return to_handle(object, info, checks);
  size.require_at_most(tensor->room(rows), "byte");
  return tensor->device_address();
}

}  // namespace bindings
