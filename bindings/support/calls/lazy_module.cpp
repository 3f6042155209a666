#include "calls/lazy_module.hpp"

#include <algorithm>
#include <array>

#include "objects/classes.hpp"

namespace bindings {
namespace {

// Importing a client takes fewer, and a loop takes more.
constexpr int kReadsBeforeSettling = 4096;

std::atomic<int> reads = 0;  // Threads may miss each other's, which does no harm.

bool is_installed(const char* package) {
  if (is_imported(package)) return true;
  const Ref find = attribute(Ref::own(PyImport_ImportModule("importlib.util")).get(), "find_spec");
  PyObject* spec = PyObject_CallOneArg(find.get(), make_str(package).get());
  if (spec == nullptr && PyErr_ExceptionMatches(PyExc_ImportError) != 0) {  // A hook blocks it.
    PyErr_Clear();
    return false;
  }
  return Ref::own(spec).get() != Py_None;
}

// The package that keeps this module lazy, if any.
const char* awaited_package() {
  const auto needy = std::ranges::find_if(
      kModule.attributes, [](const Attribute& each) { return each.needs != nullptr; });
  return needy == kModule.attributes.end() || is_imported(needy->needs) ? nullptr : needy->needs;
}

// Without the package that some attributes need, `import *` gives the others.
Ref public_names(PyObject* module) {
  Ref names = Ref::own(PyList_New(0));
  const auto add = [&](const char* name) {
    check(PyList_Append(names.get(), Ref::own(PyUnicode_InternFromString(name)).get()));
  };
  const Surface* surface = surface_of(module);
  for (const Function& each : (surface != nullptr ? surface : kModule.surfaces[0])->functions) {
    add(each.name);
  }
  for (const Constant& each : kModule.constants) add(each.name);
  std::string_view asked;
  bool is_there = false;
  for (const Attribute& each : kModule.attributes) {
    if (each.needs != nullptr && std::exchange(asked, each.needs) != each.needs) {
      is_there = is_installed(each.needs);
    }
    if (each.needs == nullptr || is_there) add(each.name);
  }
  return names;
}

// What the user has put there stays.
Ref publish(PyObject* module, PyObject* name, const Ref& value) {
  PyObject* found = PyDict_SetDefault(PyModule_GetDict(module), name, value.get());
  return Ref::own(Py_XNewRef(found));
}

PyTypeObject* lazy_type();

// Thousands of objects that never die would set off one collection after another.
class PausedCollector : Pinned {
 public:
  ~PausedCollector() {
    if (was_enabled_) PyGC_Enable();
  }

 private:
  bool was_enabled_ = kHasGil && PyGC_Disable() != 0;
};

// A module whose attributes need a package stays lazy until the program has imported that.
void settle(PyObject* module) {
  const PausedCollector paused;
  bool is_whole = true;
  for (const Attribute& each : kModule.attributes) {
    if (each.needs != nullptr && (!is_whole || is_finalizing() || !is_imported(each.needs))) {
      is_whole = false;
      continue;
    }
    const auto make = [&] {
      return static_cast<bool>(publish(module,
                                       Ref::own(PyUnicode_InternFromString(each.name)).get(),
                                       each.make(each.descriptor)));
    };
    if (guarded(false, make)) continue;
    // The package may be mocked just now, which only the reader of such an attribute need hear of.
    if (each.needs == nullptr || PyErr_ExceptionMatches(PyExc_Exception) == 0) throw PythonError{};
    PyErr_Clear();
    is_whole = false;
  }
  if (!is_whole || !Py_IS_TYPE(module, lazy_type())) return;
  publish(module, make_str("__all__").get(), public_names(module));
  check(PyObject_GenericSetAttr(module, make_str("__class__").get(),
                                reinterpret_cast<PyObject*>(&PyModule_Type)));
}

// An extension that cimports NVIDIA's classes first asks for private ones, whose names start so.
void explain_foreign_class(const std::string& name) {
  if (!name.starts_with("_Helper")) return;
  fail(PyExc_AttributeError,
       "there is no '" + name +
           "'. An extension that asks for it was built against the classes of NVIDIA's "
           "cuda-bindings, "
           "whose layout differs. Rebuild it against this package, which cuda-bindgen made");
}

[[gnu::noinline]] PyObject* get_slowly(PyObject* module, PyObject* name) {
  Ref found;
  const bool succeeded = guarded(false, [&] {
    if (reads.load(std::memory_order_relaxed) >= kReadsBeforeSettling) {
      reads = 0;
      if (awaited_package() == nullptr) settle(module);
    }
    if (is_named(name, "__dict__") || is_named(name, "__all__")) settle(module);
    if (PyDict_Contains(PyModule_GetDict(module), name) != 0) return true;
    if (is_named(name, "__all__")) found = publish(module, name, public_names(module));
    if (!PyUnicode_Check(name)) return true;
    explain_foreign_class(utf8(name));
    if (const Attribute* lazy = find_attribute(utf8(name))) {
      found = publish(module, name, lazy->make(lazy->descriptor));
    }
    return true;
  });
  return found || !succeeded ? found.release() : PyModule_Type.tp_getattro(module, name);
}

PyObject* get_attribute(PyObject* module, PyObject* name) {
  const int count = reads.load(std::memory_order_relaxed) + 1;
  reads.store(count, std::memory_order_relaxed);
  PyObject* found = count < kReadsBeforeSettling && PyUnicode_CheckExact(name)
                        ? find_in_dict(PyModule_GetDict(module), name)
                        : nullptr;
  return found != nullptr ? found : get_slowly(module, name);
}

int set_attribute(PyObject* module, PyObject* name, PyObject* value) {
  return guarded(-1, [&] {
    // A lazy module would make a deleted name again, and another class would make none.
    if (value == nullptr || is_named(name, "__class__")) {
      const char* package = awaited_package();
      if (package != nullptr && !is_finalizing() && is_installed(package)) {
        Ref::own(PyImport_ImportModule(package));
      }
      settle(module);
    }
    return PyObject_GenericSetAttr(module, name, value);
  });
}

PyObject* list_attributes(PyObject* module, PyObject* /*unused*/) {
  return guarded([&] {
    const Ref names = Ref::own(PyDict_Keys(PyModule_GetDict(module)));
    check(PyList_SetSlice(names.get(), 0, 0, public_names(module).get()));
    return Ref::own(PySequence_List(Ref::own(PySet_New(names.get())).get()));
  });
}

// cloudpickle sends a module by its name only if its class is the plain one.
PyObject* reduce_module(PyObject* module, PyObject* /*unused*/) {
  return guarded([&] {
    const Ref load = attribute(Ref::own(PyImport_ImportModule("importlib")).get(), "import_module");
    return Ref::own(Py_BuildValue("O(N)", load.get(), PyModule_GetNameObject(module)));
  });
}

PyTypeObject* lazy_type() {
  static Lazy<Ref> lazy;
  const Ref& type = lazy.get([] {
    static std::array methods{PyMethodDef{"__dir__", list_attributes, METH_NOARGS, nullptr},
                              PyMethodDef{"__reduce__", reduce_module, METH_NOARGS, nullptr},
                              PyMethodDef{}};
    std::array slots{slot(Py_tp_getattro, get_attribute), slot(Py_tp_setattro, set_attribute),
                     slot(Py_tp_methods, methods.data()), PyType_Slot{}};
    PyType_Spec spec{BINDINGS_PACKAGE "._internal.LazyModule", 0, 0,
                     Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots.data()};
    return Ref::own(PyType_FromSpecWithBases(&spec, reinterpret_cast<PyObject*>(&PyModule_Type)));
  });
  return reinterpret_cast<PyTypeObject*>(type.get());
}

}  // namespace

void make_lazy(PyObject* module) {
  check(PyObject_GenericSetAttr(module, make_str("__class__").get(),
                                reinterpret_cast<PyObject*>(lazy_type())));
}

const Attribute* find_attribute(std::string_view name) {
  const auto found = std::ranges::find(kModule.attributes, name, &Attribute::name);
  return found != kModule.attributes.end() ? &*found : nullptr;
}

Surface* surface_of(PyObject* module) {
  PyObject* name = PyDict_GetItemString(PyModule_GetDict(module), "__name__");
  const auto found = std::ranges::find_if(kModule.surfaces, [&](const Surface* each) {
    return name != nullptr && is_named(name, each->name);
  });
  return found != kModule.surfaces.end() ? *found : nullptr;
}

}  // namespace bindings
