#include "calls/module.hpp"

#include "python/items.hpp"
#include "structs/struct.hpp"

namespace bindings {
namespace {

// Thousands of objects that never die would set off one collection after another.
class PausedCollector : Pinned {
 public:
  ~PausedCollector() {
    if (was_enabled_) PyGC_Enable();
  }

 private:
  bool was_enabled_ = kHasGil && PyGC_Disable() != 0;
};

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

Ref constant_value(const char* literal) {
  if (std::strpbrk(literal, ".e") == nullptr)
    return Ref::own(PyLong_FromString(literal, nullptr, 10));
  return Ref::own(PyFloat_FromString(make_str(literal).get()));
}

Ref read_variable(const Variable& variable) {
  const Ref address =
      call_object(package_attribute(variable.finder).get(), {make_str(variable.symbol).get()});
  return decode_scalar(variable.codec,
                       reinterpret_cast<void*>(to_integer(address.get(), kWidthOf<uintptr_t>)));
}

// The dtypes come first, and then the variables.
PyObject* make_late(PyObject* /*self*/, PyObject* number) {
  return guarded([&] {
    const size_t dtypes = kModule.dtypes.size();
    const size_t index = to_integer(number, kWidthOf<size_t>) % (dtypes + kModule.variables.size());
    if (index >= dtypes) return read_variable(kModule.variables[index - dtypes]);
    return kModule.dtypes[index].make(kModule.dtypes[index].descriptor);
  });
}

void fill(PyObject* module, Surface& surface) {
  const PausedCollector paused;
  if (surface.errors != nullptr && kModule.needs_gpu) surface.log = library_log;
  const Ref attributes = Ref::own(PyDict_New());
  const auto add = [&](const char* name, const Ref& value) {
    check(PyDict_SetItemString(attributes.get(), name, value.get()));
  };
  const Ref module_name = make_str(surface.name);
  for (PyMethodDef* each = function_table(surface); each->ml_name != nullptr; ++each) {
    add(each->ml_name, Ref::own(PyCFunction_NewEx(each, module, module_name.get())));
  }
  for (const Constant& each : kModule.constants) add(each.name, constant_value(each.literal));
  for (const Attribute& each : kModule.attributes) add(each.name, each.make(each.descriptor));
  if (surface.errors != nullptr) make_exception_attribute(surface.errors->classes.data());
  for (const Attribute& each : surface.attributes) add(each.name, each.make(each.descriptor));
  shared_value(surface.name, attributes);

  check(PyModule_SetDocString(module, surface.doc));
  check(PyDict_Update(PyModule_GetDict(module), attributes.get()));
  check(PyModule_AddObjectRef(module, "__all__", Ref::own(PyDict_Keys(attributes.get())).get()));
  if (kModule.dtypes.empty() && kModule.variables.empty()) return;
  static PyMethodDef maker{"make_late", make_late, METH_O, nullptr};
  const auto names = [](const auto& all) {
    return make_list(all.size(), [&](size_t index) { return make_str(all[index].name); });
  };
  call_object(package_attribute("_internal._late.add").get(),
              {PyModule_GetDict(module), make_str("numpy").get(), names(kModule.dtypes).get(),
               names(kModule.variables).get(), Ref::own(PyCFunction_New(&maker, nullptr)).get()});
}

PyObject* fill_guest(PyObject* /*host*/, PyObject* module) {
  return guarded([&] {
    const Ref name = attribute(module, "__name__");
    const auto found = std::ranges::find_if(
        kModule.surfaces, [&](const Surface* each) { return is_named(name.get(), each->name); });
    if (!PyModule_Check(module) || found == kModule.surfaces.end()) {
      fail_type("a module that shares this one's classes", module);
    }
    fill(module, **found);
    return Ref::none();
  });
}

int execute(PyObject* module) {
  static std::array for_guests{
      PyMethodDef{"_fill", fill_guest, METH_O, "_fill($module, module, /)\n--\n\n"}, PyMethodDef{}};
  return guarded(-1, [&] {
    check(kModule.connect());
    join_package();
    for (const char* other : kModule.imports) Ref::own(PyImport_ImportModule(other));
    for (Class* each : kModule.borrowed) require_type(*each);
    fill(module, *kModule.surfaces[0]);
    // An extension that was built against NVIDIA's classes first asks for this private one. Finding
    // it too small, Cython reports a binary incompatibility.
    check(PyModule_AddObjectRef(module, "_HelperKernelParams", as_object(&PyBaseObject_Type)));
    return kModule.surfaces.size() > 1 ? PyModule_AddFunctions(module, for_guests.data()) : 0;
  });
}

}  // namespace

PyObject* create_module() {
  static PyModuleDef definition{.m_base = PyModuleDef_HEAD_INIT,
                                .m_name = kModule.surfaces[0]->name,
                                .m_slots = module_slots(execute)};
  return PyModuleDef_Init(&definition);
}

Ref size_of(PyObject* type) {
  const Class* info = PyType_Check(type) ? descriptor_of(as_type(type)) : nullptr;
  if (info == nullptr) {
    fail(PyExc_TypeError, "expected a struct, handle or integer class, got " + repr(type));
  }
  return make_int(info->size);
}

}  // namespace bindings
