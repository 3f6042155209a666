#include "calls/module.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "calls/lazy_module.hpp"
#include "objects/classes.hpp"
#include "objects/enums.hpp"

namespace bindings {
namespace {

// Never freed, since function objects point into it.
PyMethodDef* function_table(Surface& surface) {
  return surface.methods.get([&] {
    auto* table = new PyMethodDef[surface.functions.size() + 1]{};
    for (size_t index = 0; index < surface.functions.size(); ++index) {
      const Function& function = surface.functions[index];
      table[index] = fast_method(function.name, surface.entries[index], function.doc);
    }
    return table;
  });
}

PyObject* find_original(const char* name) {
  return guarded([&] {
    if (const Attribute* found = find_attribute(name)) return found->make(found->descriptor);
    Surface& own = *kModule.surfaces[0];
    for (PyMethodDef* method = function_table(own); method->ml_name != nullptr; ++method) {
      if (std::strcmp(method->ml_name, name) == 0)
        return Ref::own(PyCFunction_New(method, nullptr));
    }
    fail(PyExc_AttributeError, std::string(own.name) + " has no " + name);
  });
}

Ref constant_value(const char* literal) {
  if (std::strpbrk(literal, ".e") == nullptr)
    return Ref::own(PyLong_FromString(literal, nullptr, 10));
  return Ref::own(PyFloat_FromString(make_str(literal).get()));
}

void fill(PyObject* module, Surface& surface) {
  if (surface.error_path != nullptr && surface.error == nullptr) {
    surface.error = package_attribute(surface.error_path).release();
  }
  check(PyModule_SetDocString(module, surface.doc));
  check(PyModule_AddFunctions(module, function_table(surface)));
  for (const Constant& constant : kModule.constants) {
    check(PyModule_AddObjectRef(module, constant.name, constant_value(constant.literal).get()));
  }
  make_lazy(module);
}

PyObject* fill_guest(PyObject* /*host*/, PyObject* module) {
  return guarded([&] {
    Surface* surface = PyModule_Check(module) ? surface_of(module) : nullptr;
    if (surface == nullptr) fail_type("a module that shares this one's classes", module);
    fill(module, *surface);
    return Ref::none();
  });
}

int execute(PyObject* module) {
  return guarded(-1, [&] {
    check(kModule.connect());
    load_root_classes();
    offer_attributes(kModule.surfaces[0]->name, find_original);
    for (const char* other : kModule.imports) Ref::own(PyImport_ImportModule(other));
    static std::array for_guests{
        PyMethodDef{"_fill", fill_guest, METH_O, "_fill($module, module, /)\n--\n\n"},
        PyMethodDef{}};
    if (kModule.surfaces.size() > 1) check(PyModule_AddFunctions(module, for_guests.data()));
    fill(module, *kModule.surfaces[0]);
    return 0;
  });
}

}  // namespace

PyObject* create_module() {
  static PyModuleDef definition{.m_base = PyModuleDef_HEAD_INIT,
                                .m_name = kModule.surfaces[0]->name,
                                .m_slots = module_slots(execute)};
  return PyModuleDef_Init(&definition);
}

Ref make_class_attribute(void* info) {
  return Ref::share(reinterpret_cast<PyObject*>(python_class(*static_cast<Class*>(info))));
}

Ref make_enum_attribute(void* info) { return enum_class(*static_cast<Enumeration*>(info)).type; }

Ref size_of(PyObject* type) {
  const Class* info =
      PyType_Check(type) ? descriptor_of(reinterpret_cast<PyTypeObject*>(type)) : nullptr;
  if (info == nullptr) {
    fail(PyExc_TypeError, "expected a struct, handle or integer class, got " +
                              utf8(Ref::own(PyObject_Repr(type)).get()));
  }
  return make_int(info->size);
}

}  // namespace bindings
