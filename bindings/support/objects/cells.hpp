// Handles and integer typedefs: classes that hold one number.
#pragma once

#include "objects/classes.hpp"

namespace bindings {

// None, an int, or any handle.
uint64_t convert_cell(PyObject* object, Width width);

[[gnu::always_inline]] inline uint64_t to_cell(PyObject* object, Width width) {
  int64_t value = 0;
  if (read_small_int(object, value) && width.holds(value)) return value;
  return convert_cell(object, width);
}

inline Width width_of(const Class& info) {
  return {info.size, info.kind == Class::Kind::Signed ? Sign::Signed : Sign::Unsigned};
}

PyObject* call_cell_class(PyObject* type, PyObject* const* values, size_t count, PyObject* names);
PyObject* new_cell(PyTypeObject* type, PyObject* arguments, PyObject* keywords);
int init_cell(PyObject* self, PyObject* arguments, PyObject* keywords);
PyObject* represent_cell(PyObject* self);
Py_hash_t hash_cell(PyObject* self);
PyObject* compare_cells(PyObject* self, PyObject* other, int operation);
PyObject* cell_to_int(PyObject* self);

extern const PyMethodDef kStreamProtocol;

}  // namespace bindings
