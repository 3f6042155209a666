// Gives a struct's class its fields, as attributes and as keywords.
#pragma once

#include "structs/fields.hpp"

namespace bindings {

// `accessors_of` says how Python gets at each field.
Ref make_struct_class(const Class& info, size_t size, PyTypeObject* base,
                      PyGetSetDef (*accessors_of)(const Field& field));
// Those for a class whose objects are one item.
PyGetSetDef item_accessors(const Field& field);

// A getter and a setter over a reader and a writer. An error names the field.
template <typename Value, typename Body>
Value access(PyObject* object, void* descriptor, Value failure, Body body) {
  Struct& self = as_struct(object);
  const Field& field = *static_cast<const Field*>(descriptor);
  const auto checked = [&] {
    // A subclass may derive from two structs, where one has room for the other.
    if (!self.layout().has(field)) fail(PyExc_AttributeError, "it is a field of another struct");
    return body(self, field);
  };
  return guarded(failure, checked, Short{self.info->name}, ".", field.name);
}

template <auto Read>
[[gnu::noinline]] PyObject* get_with(PyObject* object, void* descriptor) {
  return access<PyObject*>(object, descriptor, nullptr, [](Struct& self, const Field& field) {
    return Read(self, self.data, field).release();
  });
}

template <auto Write>
[[gnu::noinline]] int set_with(PyObject* object, PyObject* value, void* descriptor) {
  return access(object, descriptor, -1, [&](Struct& self, const Field& field) {
    if (value == nullptr) fail(PyExc_AttributeError, "a field cannot be deleted");
    return Write(self, self.data, field, value), 0;
  });
}

// Sets the fields that a constructor's keywords name, but for its own keyword.
void set_keyword(PyObject* self, PyObject* keyword, PyObject* value, const char* own);
void set_keywords(PyObject* self, PyObject* keywords, const char* own);

PyObject* set_lists(const Setter& setter, PyObject* self, PyObject* const* values, Py_ssize_t count,
                    PyObject* names);

template <const Setter& Method>
PyObject* setter_entry(PyObject* self, PyObject* const* values, Py_ssize_t count, PyObject* names) {
  return set_lists(Method, self, values, count, names);
}

}  // namespace bindings
