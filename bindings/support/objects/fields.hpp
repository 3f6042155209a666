// Reads and writes a struct's fields, as their descriptors say.
#pragma once

#include "objects/instance.hpp"

namespace bindings {

// A table for tp_getset, which is never freed.
PyGetSetDef* make_accessors(const Class& info);

PyObject* set_lists(const Setter& setter, PyObject* self, PyObject* const* values, Py_ssize_t count,
                    PyObject* names);

template <const Setter& Method>
PyObject* setter_entry(PyObject* self, PyObject* const* values, Py_ssize_t count, PyObject* names) {
  return set_lists(Method, self, values, count, names);
}

// Gives a struct that the library filled its own copy of each list in it.
void adopt_lists(Instance& instance);

}  // namespace bindings
