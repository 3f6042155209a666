#include "loader/loader.hpp"

#include <array>
#include <string>

#include "loader/interface.hpp"
#include "os/libraries.hpp"
#include "python/buffers.hpp"
#include "python/helpers.hpp"
#include "python/items.hpp"
#include "python/lazy.hpp"
#include "python/numbers.hpp"
#include "python/text.hpp"

namespace bindings {
namespace {

Helper search("_internal._search.load");
Helper per_thread_default_stream("_internal._loading.per_thread_default_stream");
Helper not_found_error("_internal.utils.FunctionNotFoundError");

// open(name, *folders), for the search.
PyObject* open_for_search(PyObject* /*self*/, PyObject* arguments) {
  return guarded([&] {
    std::vector<std::string> paths;
    Items(arguments).for_each([&](size_t /*index*/, PyObject* path) {
      paths.emplace_back(PyBytes_AS_STRING(to_text(path).get()));
    });
    try {
      return make_int(os::open_library(paths.at(0), {paths.begin() + 1, paths.end()}));
    } catch (const os::LoadError& error) {
      fail(PyExc_OSError, error.what());
    }
  });
}

void* search_for_library() {
  static PyMethodDef method{"open", open_for_search, METH_VARARGS, nullptr};
  const Ref handle = call_object(
      search.get(), {Ref::own(PyCFunction_New(&method, nullptr)).get(),
                     make_str(kLibrary.title).get(), make_str(kLibrary.soname).get(),
                     make_str(kLibrary.finder).get(), make_str(kLibrary.install).get()});
  return reinterpret_cast<void*>(to_integer(handle.get(), kWidthOf<uintptr_t>));
}

// A link or a copy can give one major version the file name of another.
void refuse_other_major(void* handle) {
  const std::string wanted = kLibrary.soname;
  const std::string found = os::soname_of(handle);
  const std::string stem = wanted.substr(0, wanted.rfind('.') + 1);
  if (!found.starts_with(stem) || (found + ".").starts_with(wanted + ".")) return;
  fail(PyExc_RuntimeError,
       text(os::path_of(handle), " is really ", found, ", another major version than ", wanted,
            ". Install ", kLibrary.install, "."));
}

// A failure is not remembered: the next call tries again.
void* library() {
  static Lazy<void*> lazy;
  return lazy.get([] {
    void* handle = os::find_loaded(kLibrary.soname);
    if (handle == nullptr) handle = search_for_library();
    refuse_other_major(handle);
    if (kLibrary.companion != nullptr) os::open_companions(handle, kLibrary.companion);
    return handle;
  });
}

const char* chosen_name(const Symbol& symbol) {
  static Lazy<bool> lazy;
  const bool per_thread =
      lazy.get([] { return call_object(per_thread_default_stream.get(), {}).get() == Py_True; });
  return per_thread && symbol.per_thread_name != nullptr ? symbol.per_thread_name : symbol.name;
}

void* find(const Symbol& symbol) {
  const char* name = chosen_name(symbol);
  if (symbol.is_linked) return name == symbol.name ? symbol.linked : symbol.linked_per_thread;
  void* address = os::find_symbol(library(), name);
  if (address != nullptr || symbol.fallback_name == nullptr) return address;
  return os::find_symbol(library(), symbol.fallback_name);
}

// `known` has been found. The library is not opened for the others' sake alone.
void fill(Entries entries, const Symbol& known) {
  for (size_t index = 0; index < entries.size(); ++index) {
    const Symbol& symbol = kLibrary.symbols[index];
    if (symbol.is_linked || !known.is_linked) entries[index] = find(symbol);
  }
}

void* resolve_symbol(size_t index, Entries entries) {
  return guarded<void*>(nullptr, [&] {
    const Symbol& symbol = kLibrary.symbols[index];
    if (void* address = find(symbol)) {
      fill(entries, symbol);
      return address;
    }
    fail(not_found_error.get(),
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
    Helper::load_all();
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
