// The ways in which a program makes a record.
#pragma once

#include "records/record.hpp"

namespace bindings {

PyObject* new_record_object(PyTypeObject* type, PyObject* arguments, PyObject* keywords);
int init_record(PyObject* self, PyObject* arguments, PyObject* keywords);

PyObject* from_buffer(PyObject* type, PyObject* const* values, Py_ssize_t count, PyObject* names);
PyObject* from_data(PyObject* type, PyObject* const* values, Py_ssize_t count, PyObject* names);
PyObject* single_from_ptr(PyObject* type, PyObject* const* values, Py_ssize_t count,
                          PyObject* names);
PyObject* array_from_ptr(PyObject* type, PyObject* const* values, Py_ssize_t count,
                         PyObject* names);

// What from_data does.
Ref share_array(PyTypeObject* type, const Class& info, PyObject* array);

}  // namespace bindings
