#include "values/classes.hpp"

namespace bindings {

Common common;

Class* descriptor_of(PyTypeObject* type) {
  for (; type != nullptr; type = type->tp_base) {
    const destructor own = type->tp_dealloc;
    if (own != common.deallocate_cell && own != common.deallocate_struct) continue;
    return static_cast<Class*>(const_cast<void*>(data_of(type)));
  }
  return nullptr;
}

Class& instantiable(PyTypeObject* type) {
  Class* info = descriptor_of(type);
  if (info == nullptr) fail(PyExc_TypeError, "this class has no instances of its own");
  return *info;
}

Ref make_type(const char* name, const Class* info, size_t size, std::vector<PyType_Slot> slots,
              std::span<const PyMethodDef> methods, PyTypeObject* base) {
  if (info != nullptr) slots.push_back(slot(Py_tp_doc, info->doc));
  slots.insert(slots.end(), {slot(Py_tp_methods, methods_with(info, methods)), PyType_Slot{}});
  PyType_Spec spec{
      name, static_cast<int>(size), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE,
      slots.data()};
  Ref type = Ref::own(PyType_FromSpecWithBases(&spec, as_object(base)));
  make_immortal(type.get());
  return type;
}

PyTypeObject* require_type(Class& info) {
  if (info.type == nullptr) info.type = as_type(info.make(info).release());
  return info.type;
}

Ref make_class_attribute(void* info) {
  return Ref::share(as_object(require_type(*static_cast<Class*>(info))));
}

}  // namespace bindings
