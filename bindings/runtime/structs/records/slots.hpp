// The parts of a class in NVML's manner, by the file that has them.
#pragma once

#include "structs/struct.hpp"

namespace bindings {

// protocols.cpp: buffers, equality, repr and pickling.
int export_record(PyObject* self, Py_buffer* view, int flags);
PyObject* compare_records(PyObject* self, PyObject* other, int operation);
PyObject* represent_record(PyObject* self);
PyObject* reduce_record(PyObject* self, PyObject* unused);

// array_likes.cpp: items, slices, and a field of all items at once.
PyObject* record_item(PyObject* self, Py_ssize_t index);
PyObject* subscript(PyObject* self, PyObject* key);
int assign_subscript(PyObject* self, PyObject* key, PyObject* value);
PyGetSetDef column_accessors(const Field& field);

}  // namespace bindings
