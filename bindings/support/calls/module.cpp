#include "calls/module.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "objects/classes.hpp"
#include "objects/enums.hpp"

namespace bindings {
namespace {

std::span<const Function> all_functions;

const Attribute* find_attribute(std::string_view name) {
  const auto found = std::ranges::find(kModule.attributes, name, &Attribute::name);
  return found != kModule.attributes.end() ? &*found : nullptr;
}

void append(const Ref& list, const char* name) {
  check(PyList_Append(list.get(), make_str(name).get()));
}

// Without the package that some attributes need, `import *` gives the others.
Ref public_names() {
  Ref names = Ref::own(PyList_New(0));
  for (const Function& function : all_functions) append(names, function.name);
  for (const Constant& constant : kModule.constants) append(names, constant.name);
  std::map<std::string_view, bool> is_installed;
  for (const Attribute& each : kModule.attributes) {
    if (each.needs != nullptr && !is_installed.contains(each.needs)) {
      const Ref find =
          attribute(Ref::own(PyImport_ImportModule("importlib.util")).get(), "find_spec");
      is_installed[each.needs] =
          call_object(find.get(), {make_str(each.needs).get()}).get() != Py_None;
    }
    if (each.needs == nullptr || is_installed[each.needs]) append(names, each.name);
  }
  return names;
}

// An extension that cimports NVIDIA's classes first asks for private ones, whose names start so.
const char* hint_for(std::string_view missing) {
  if (!missing.starts_with("_Helper")) return "";
  return ". An extension that asks for it was built against the classes of NVIDIA's cuda-bindings, "
         "whose layout differs. Rebuild it against this package, which cuda-bindgen made";
}

PyObject* get_attribute(PyObject* module, PyObject* name) {
  return guarded([&] {
    if (!PyUnicode_Check(name)) fail_type("a str", name);
    const std::string wanted = utf8(name);
    const Attribute* lazy = find_attribute(wanted);
    if (lazy == nullptr && wanted != "__all__") {
      fail(PyExc_AttributeError, "module '" + std::string(kModule.name) + "' has no attribute '" +
                                     wanted + "'" + hint_for(wanted));
    }
    Ref found = lazy != nullptr ? lazy->make(lazy->descriptor) : public_names();
    check(PyDict_SetItem(PyModule_GetDict(module), name, found.get()));
    return found;
  });
}

PyObject* find_class(const char* name) {
  return guarded([&] {
    const Attribute* found = find_attribute(name);
    if (found == nullptr || found->make != make_class_attribute ||
        static_cast<Class*>(found->descriptor)->kind >= Class::Kind::Struct) {
      fail(PyExc_TypeError, std::string(kModule.name) + " has no handle class " + name);
    }
    return make_class_attribute(found->descriptor);
  });
}

PyObject* list_attributes(PyObject* module, PyObject* /*unused*/) {
  return guarded([&] {
    const Ref names = Ref::own(PyDict_Keys(PyModule_GetDict(module)));
    check(PyList_SetSlice(names.get(), 0, 0, public_names().get()));
    return Ref::own(PySequence_List(Ref::own(PySet_New(names.get())).get()));
  });
}

Ref constant_value(const char* literal) {
  if (std::strpbrk(literal, ".e") == nullptr)
    return Ref::own(PyLong_FromString(literal, nullptr, 10));
  return Ref::own(PyFloat_FromString(make_str(literal).get()));
}

int execute(PyObject* module) {
  return guarded(-1, [&] {
    load_root_classes();
    offer_classes(kModule.name, find_class);
    for (const char* other : kModule.base_modules) Ref::own(PyImport_ImportModule(other));
    for (const Constant& constant : kModule.constants) {
      check(PyModule_AddObjectRef(module, constant.name, constant_value(constant.literal).get()));
    }
    return 0;
  });
}

// Never freed, since function objects point into it.
PyMethodDef* function_table(std::span<const FastFunction> entries) {
  constexpr size_t kOthers = 3;
  auto* table = new PyMethodDef[all_functions.size() + kOthers]{};
  PyMethodDef* next = table;
  for (size_t index = 0; index < all_functions.size(); ++index) {
    *next++ = fast_method(all_functions[index].name, entries[index], all_functions[index].doc);
  }
  *next++ = {"__getattr__", get_attribute, METH_O, "__getattr__($module, name, /)\n--\n\n"};
  *next = {"__dir__", list_attributes, METH_NOARGS, "__dir__($module, /)\n--\n\n"};
  return table;
}

}  // namespace

PyObject* create_module(std::span<const Function> functions,
                        std::span<const FastFunction> entries) {
  all_functions = functions;
  static PyModuleDef definition{PyModuleDef_HEAD_INIT,   kModule.name,         kModule.doc, 0,
                                function_table(entries), module_slots(execute)};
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
