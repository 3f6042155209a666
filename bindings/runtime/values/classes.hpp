// What the classes of cells and structs have in common.
#pragma once

#include <array>
#include <vector>

#include "python/numbers.hpp"
#include "values/descriptors.hpp"

namespace bindings {

// The start of every cell and struct.
struct Instance {
  PyObject ob_base;
  std::byte* data;
  const Class* info;

  [[nodiscard]] PyObject* object() { return &ob_base; }
};

inline Instance& as_instance(PyObject* object) { return *reinterpret_cast<Instance*>(object); }

// A generated class is known by its deallocator. The first module to be imported gives these, and
// the others take them over, so each module knows the others' objects.
struct Common {
  destructor deallocate_cell = nullptr;
  destructor deallocate_struct = nullptr;
  PyTypeObject* cell_root = nullptr;
  struct Spares {  // Dead cells.
    std::array<PyObject*, 32> objects{};
    size_t count = 0;
  }* spares = nullptr;
};
extern Common common;

// The nearest of a class and its bases that has this deallocator, or null.
inline PyTypeObject* base_with(destructor deallocate, PyTypeObject* type) {
  while (type != nullptr && type->tp_dealloc != deallocate) type = type->tp_base;
  return type;
}

// The descriptor of a generated class, or of the one that `type` derives from. Null for others.
Class* descriptor_of(PyTypeObject* type);
// The same for a class that is to make an instance, which a root class cannot.
Class& instantiable(PyTypeObject* type);

// A class that programs can derive from, but not change. A root class has no descriptor.
Ref make_type(const char* name, const Class* info, size_t size, std::vector<PyType_Slot> slots,
              std::span<const PyMethodDef> methods, PyTypeObject* base = nullptr);
// Makes the class, unless it is there.
PyTypeObject* require_type(Class& info);
Ref make_class_attribute(void* info);

// Most instances refer to nothing, and never need the collector's attention.
inline void track(PyObject* object) {
  if (PyObject_GC_IsTracked(object) == 0) PyObject_GC_Track(object);
}

}  // namespace bindings
