// What Python's protocols do with a record: buffers, items, equality, repr and pickling.
#pragma once

#include "records/record.hpp"

namespace bindings {

PyObject* record_address(PyObject* self);
int export_record(PyObject* self, Py_buffer* view, int flags);
PyObject* compare_records(PyObject* self, PyObject* other, int operation);
PyObject* represent_record(PyObject* self);
PyObject* reduce_record(PyObject* self, PyObject* unused);

Py_ssize_t record_length(PyObject* self);
PyObject* record_item(PyObject* self, Py_ssize_t index);
PyObject* subscript(PyObject* self, PyObject* key);
int assign_subscript(PyObject* self, PyObject* key, PyObject* value);

}  // namespace bindings
