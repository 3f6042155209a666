// Handles and integer typedefs: classes that hold one number.
#pragma once

#include "objects/classes.hpp"

namespace bindings {

inline Width width_of(const Class& info) {
  return {info.size, info.kind == Class::Kind::Signed ? Sign::Signed : Sign::Unsigned};
}

uint64_t convert_cell(PyObject* object, Width width);

// None, an int, or any handle.
[[gnu::always_inline]] inline uint64_t to_cell(PyObject* object, Width width) {
  if (has_generated_class(object)) {
    const Instance& instance = as_instance(object);
    const Width own = width_of(*instance.info);
    if (!instance.is_struct() && own.size == width.size && own.sign == width.sign) {
      return load_integer(instance.data, width.size, width.sign == Sign::Signed);
    }
  }
  return convert_cell(object, width);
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
