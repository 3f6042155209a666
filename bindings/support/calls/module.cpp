#include "calls/module.hpp"

#include <array>
#include <cstring>

#include "objects/classes.hpp"
#include "objects/enums.hpp"

namespace bindings {
namespace {

std::span<const Function> all_functions;

// Calls visit(name, make) for each attribute that is made at its first use, until it says true.
template <typename Visit>
void for_each_lazy(Visit visit) {
  for (Class* info : kModule.classes) {
    const auto make = [&] { return Ref::share(reinterpret_cast<PyObject*>(python_class(*info))); };
    if (visit(short_name(info->name), make)) return;
  }
  for (Enumeration* info : kModule.enums) {
    if (visit(short_name(info->name), [&] { return enum_class(*info).type; })) return;
  }
  if (kModule.exception != nullptr)
    visit(kModule.exception, [] { return Ref::share(exception_class()); });
}

void append_lazy_names(PyObject* list) {
  for_each_lazy([&](const char* name, const auto& /*make*/) {
    check(PyList_Append(list, make_str(name).get()));
    return false;
  });
}

Ref public_names() {
  Ref names = Ref::own(PyList_New(0));
  const auto add = [&](const char* name) {
    check(PyList_Append(names.get(), make_str(name).get()));
  };
  for (const Function& function : all_functions) add(function.name);
  for (const Constant& constant : kModule.constants) add(constant.name);
  if (kModule.exception == nullptr) add("sizeof");
  append_lazy_names(names.get());
  return names;
}

PyObject* get_attribute(PyObject* module, PyObject* name) {
  return guarded([&] {
    if (!PyUnicode_Check(name)) fail_type("a str", name);
    const std::string wanted = utf8(name);
    Ref found = wanted == "__all__" ? public_names() : Ref();
    for_each_lazy([&](const char* candidate, const auto& make) {
      if (wanted == candidate) found = make();
      return static_cast<bool>(found);
    });
    if (!found) {
      fail(PyExc_AttributeError,
           "module '" + std::string(kModule.name) + "' has no attribute '" + wanted + "'");
    }
    check(PyDict_SetItem(PyModule_GetDict(module), name, found.get()));
    return found;
  });
}

PyObject* list_attributes(PyObject* module, PyObject* /*unused*/) {
  return guarded([&] {
    const Ref names = Ref::own(PyDict_Keys(PyModule_GetDict(module)));
    append_lazy_names(names.get());
    return Ref::own(PySequence_List(Ref::own(PySet_New(names.get())).get()));
  });
}

PyObject* size_of(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count,
                  PyObject* names) {
  return guarded([&] {
    PyObject* type = nullptr;
    Signature{"objType", 1, 1}.bind(values, count, names, &type);
    const Class* info =
        PyType_Check(type) ? descriptor_of(reinterpret_cast<PyTypeObject*>(type)) : nullptr;
    if (info == nullptr) {
      fail(PyExc_TypeError, "sizeof() takes a struct, handle or integer class, got " +
                                utf8(Ref::own(PyObject_Repr(type)).get()));
    }
    return make_int(info->size);
  });
}

PyMethodDef fast_method(const char* name, EntryPoint entry, const char* doc) {
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(entry)),
          METH_FASTCALL | METH_KEYWORDS, doc};
}

Ref constant_value(const char* literal) {
  if (std::strpbrk(literal, ".e") == nullptr)
    return Ref::own(PyLong_FromString(literal, nullptr, 10));
  return Ref::own(PyFloat_FromString(make_str(literal).get()));
}

int execute(PyObject* module) {
  return guarded(-1, [&] {
    load_root_classes();
    for (const Constant& constant : kModule.constants) {
      check(PyModule_AddObjectRef(module, constant.name, constant_value(constant.literal).get()));
    }
    return 0;
  });
}

// Never freed, since function objects point into it.
PyMethodDef* method_table(std::span<const EntryPoint> entries) {
  constexpr size_t kOthers = 4;
  auto* table = new PyMethodDef[all_functions.size() + kOthers]{};
  PyMethodDef* next = table;
  for (size_t index = 0; index < all_functions.size(); ++index) {
    *next++ = fast_method(all_functions[index].name, entries[index], all_functions[index].doc);
  }
  *next++ = {"__getattr__", get_attribute, METH_O, "__getattr__($module, name, /)\n--\n\n"};
  *next++ = {"__dir__", list_attributes, METH_NOARGS, "__dir__($module, /)\n--\n\n"};
  if (kModule.exception == nullptr) {
    *next =
        fast_method("sizeof", size_of,
                    "sizeof($module, /, objType)\n--\n\n"
                    "The size in bytes of the C type behind a struct, handle or integer class.");
  }
  return table;
}

}  // namespace

PyObject* create_module(std::span<const Function> functions, std::span<const EntryPoint> entries) {
  all_functions = functions;
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, kModule.name,         kModule.doc, 0,
                                method_table(entries), module_slots(execute)};
  return PyModuleDef_Init(&definition);
}

PyObject* exception_class() {
  static Lazy<Ref> lazy;
  const auto make = [] {
    return call_object(package_attribute("_internal._enums.make_exception").get(),
                       {make_str(kModule.exception).get(), enum_class(*kModule.status).type.get()});
  };
  return lazy.get(make).get();
}

}  // namespace bindings
