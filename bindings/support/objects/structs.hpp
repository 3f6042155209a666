// Making and showing structs and unions.
#pragma once

#include "objects/classes.hpp"

namespace bindings {

PyObject* call_struct_class(PyObject* type, PyObject* const* values, size_t count, PyObject* names);
PyObject* new_struct(PyTypeObject* type, PyObject* arguments, PyObject* keywords);
int init_struct(PyObject* self, PyObject* arguments, PyObject* keywords);
PyObject* represent_struct(PyObject* self);

}  // namespace bindings
