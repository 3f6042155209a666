// Makes the Python class for a descriptor, at its first use.
#pragma once

#include "objects/instance.hpp"

namespace bindings {

// The bases of all classes. The first module to be imported makes them and the others take them
// over, so each module knows the others' objects.
struct RootClasses {
  PyTypeObject* cell = nullptr;
  PyTypeObject* record = nullptr;
  destructor deallocate = nullptr;
  SpareInstances* spares = nullptr;
  PyObject* finders = nullptr;  // By module, a capsule of its Finder.
};
extern RootClasses root_classes;

// Gives another module a class, an enum or a function of this one, whatever has become of the
// module's attributes.
using Finder = PyObject* (*)(const char* name);

void load_root_classes();
void offer_attributes(const char* module, Finder finder);
// One of a module that has been imported, as in "driver.CUstream".
Ref original_attribute(const std::string& path);

template <typename Target>
PyType_Slot slot(int id, Target* target) {
  return {id, const_cast<void*>(reinterpret_cast<const void*>(target))};
}

// A class that programs can derive from, but not change.
Ref make_final_type(const char* name, size_t size, std::vector<PyType_Slot> slots, PyObject* base);

// A table for tp_methods, which is never freed. A class keeps its address, so the table also leads
// back to the descriptor.
PyMethodDef* method_table(const Class& info, std::span<const PyMethodDef> methods);
const Class& descriptor_in(const PyMethodDef* table);

Ref make_class(Class& info);

inline PyTypeObject* python_class(Class& info) {
  return reinterpret_cast<PyTypeObject*>(info.made.get([&] { return make_class(info); }).get());
}

// Whether the object's class is a generated one. A user's subclass is not.
inline bool has_generated_class(PyObject* object) {
  return Py_TYPE(object)->tp_dealloc == root_classes.deallocate;
}

inline bool is_generated_cell(PyObject* object) {
  return has_generated_class(object) && !as_instance(object).is_struct();
}

inline bool is_cell(PyObject* object) {
  return is_generated_cell(object) || PyObject_TypeCheck(object, root_classes.cell) != 0;
}

// Whether `object` is an instance of this module's struct `info`, or of a subclass.
bool is_struct_of(PyObject* object, const Class& info);
// Throws a TypeError where it is not.
Instance& to_struct(PyObject* object, const Class& info, const char* other_forms = "");

// The descriptor of a generated class, or of the one that `type` derives from. Null for others.
const Class* descriptor_of(PyTypeObject* type);

}  // namespace bindings
