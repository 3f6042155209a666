#include "loader/loader.hpp"

#include <dlfcn.h>

#include <array>

#include "core/lazy.hpp"
#include "core/numbers.hpp"
#include "loader/interface.hpp"

namespace bindings {
namespace {

// Only the soname is ever opened, so another major version is never taken for the right one.
void* open_library() {
  if (void* loaded = dlopen(kLibrary.soname, RTLD_NOW | RTLD_NOLOAD)) return loaded;
  Ref search = Ref::none();
  if (kLibrary.finder != nullptr) {
    search = call_object(package_attribute("_internal._loading.search").get(),
                         {make_str(kLibrary.finder).get()});
  }
  if (void* handle = dlopen(kLibrary.soname, RTLD_NOW)) return handle;
  const Ref reason = make_str(dlerror());
  call_object(package_attribute("_internal._loading.raise_missing_library").get(),
              {make_str(kLibrary.title).get(), make_str(kLibrary.soname).get(),
               make_str(kLibrary.install).get(), reason.get(), search.get()});
  fail(PyExc_RuntimeError, "cannot load " + std::string(kLibrary.soname));
}

// A failure is not remembered: the next call tries again.
void* library() {
  static Lazy<void*> lazy;
  return lazy.get(open_library);
}

const char* chosen_name(const Symbol& symbol) {
  static Lazy<bool> lazy;
  const bool per_thread = lazy.get([] {
    const Ref ask = package_attribute("_internal._loading.per_thread_default_stream");
    return call_object(ask.get(), {}).get() == Py_True;
  });
  return per_thread && symbol.per_thread_name != nullptr ? symbol.per_thread_name : symbol.name;
}

void* find(const Symbol& symbol) {
  const char* name = chosen_name(symbol);
  if (symbol.is_linked) return name == symbol.name ? symbol.linked : symbol.linked_per_thread;
  void* address = dlsym(library(), name);
  if (address != nullptr || symbol.fallback_name == nullptr) return address;
  return dlsym(library(), symbol.fallback_name);
}

void* resolve_symbol(size_t index) {
  return guarded<void*>(nullptr, [&] {
    const Symbol& symbol = kLibrary.symbols[index];
    if (void* address = find(symbol)) return address;
    fail(package_attribute("_internal.utils.FunctionNotFoundError").get(),
         "The " + std::string(kLibrary.title) + " library in use has no function " +
             chosen_name(symbol) + ". These bindings are for CUDA " + kLibrary.toolkit +
             ": for that release or a later one, install " + kLibrary.install + ".");
  });
}

const Ref& function_pointers() {
  static Lazy<Ref> lazy;
  return lazy.get([] {
    Ref pointers = Ref::own(PyDict_New());
    for (const Symbol& symbol : kLibrary.symbols) {
      const Ref key = make_str("__" + std::string(symbol.name));
      // A second name for a symbol must not load a library that the first does not need.
      if (PyDict_Contains(pointers.get(), key.get()) == 1) continue;
      check(PyDict_SetItem(pointers.get(), key.get(), make_int(find(symbol)).get()));
    }
    return pointers;
  });
}

PyObject* inspect_all(PyObject* /*module*/, PyObject* /*unused*/) {
  return guarded([] { return function_pointers(); });
}

PyObject* inspect_one(PyObject* /*module*/, PyObject* name) {
  return guarded([&] { return Ref::own(PyObject_GetItem(function_pointers().get(), name)); });
}

int execute(PyObject* module) {
  return guarded(-1, [&] {
    const Resolve function = resolve_symbol;
    const Ref capsule =
        Ref::own(PyCapsule_New(reinterpret_cast<void*>(function), kResolveCapsule, nullptr));
    return PyModule_AddObjectRef(module, "_resolve", capsule.get());
  });
}

std::array methods{
    PyMethodDef{"_inspect_function_pointers", inspect_all, METH_NOARGS,
                "_inspect_function_pointers($module, /)\n--\n\n"
                "Each function's address, or 0, under '__' and its symbol. Loads the library."},
    PyMethodDef{"_inspect_function_pointer", inspect_one, METH_O,
                "_inspect_function_pointer($module, name, /)\n--\n\n"
                "One entry of _inspect_function_pointers()."},
    PyMethodDef{}};

}  // namespace

PyObject* create_loader_module() {
  static PyModuleDef definition{PyModuleDef_HEAD_INIT,
                                kLibrary.module,
                                "Loads the library, and owns its function table.",
                                0,
                                methods.data(),
                                module_slots(execute)};
  return PyModuleDef_Init(&definition);
}

}  // namespace bindings
