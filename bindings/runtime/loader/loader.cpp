#include "loader/loader.hpp"

#include <array>
#include <string>
#include <vector>

#include "loader/library.hpp"
#include "python/helpers.hpp"
#include "python/lazy.hpp"
#include "python/numbers.hpp"

namespace bindings {

Loader loader{};

namespace {

Helper register_loader("_internal._loading.register");

// The tables of all modules. Threads may fill them at once, but with no Python code in between.
Mutex tables_mutex;
std::vector<Entries>& tables = *new std::vector<Entries>;

void* entry_for(size_t index, void* real) {
  const Hook* hook = loader.hook;
  return hook != nullptr ? hook->entry(*hook, index, real) : real;
}

void fill_tables() {
  bool has_real = false;
  bool has_all = true;
  for (size_t index = 0; index < loader.reals.size(); ++index) {
    void* entry = entry_for(index, loader.reals[index]);
    for (const Entries table : tables) table[index].store(entry, std::memory_order_release);
    has_real |= loader.reals[index] != nullptr;
    has_all &= entry != nullptr;
  }
  loader.is_filled = has_real || has_all;
}

void add_table(Entries table) {
  const std::lock_guard lock(tables_mutex);
  if (std::ranges::count(tables, table.data(), &Entries::data) == 0) tables.push_back(table);
  fill_tables();
}

void set_hook(const Hook* hook) {
  const std::lock_guard lock(tables_mutex);
  loader.hook = hook;
  fill_tables();
}

// The library is not opened for the other functions' sake alone.
void* find_real(size_t index) {
  return guarded<void*>(nullptr, [&] {
    const Symbol& wanted = kLibrary.symbols[index];
    void* address = find_function(wanted);
    for (size_t each = 0; each < loader.reals.size(); ++each) {
      const Symbol& symbol = kLibrary.symbols[each];
      if (symbol.is_linked || !wanted.is_linked) loader.reals[each] = find_function(symbol);
    }
    {
      const std::lock_guard lock(tables_mutex);
      fill_tables();
    }
    if (address == nullptr) refuse_missing(wanted);
    return address;
  });
}

void* resolve_entry(size_t index) {
  void* real = find_real(index);
  return real != nullptr ? entry_for(index, real) : nullptr;
}

Ref list_function_pointers() {
  Ref pointers = Ref::own(PyDict_New());
  for (size_t index = 0; index < kLibrary.symbols.size(); ++index) {
    const Symbol& symbol = kLibrary.symbols[index];
    const Ref key = make_str("__" + std::string(symbol.name));
    // A second name for a symbol must not load a library that the first does not need.
    if (PyDict_Contains(pointers.get(), key.get()) == 1) continue;
    void* entry = entry_for(index, nullptr);
    if (entry == nullptr) entry = entry_for(index, find_function(symbol));
    check(PyDict_SetItem(pointers.get(), key.get(), make_int(entry).get()));
  }
  return pointers;
}

Ref function_pointers() {
  static Lazy<Ref> lazy;
  return loader.hook != nullptr ? list_function_pointers() : lazy.get(list_function_pointers);
}

PyObject* count_as_own(PyObject* /*module*/, PyObject* step) {
  return guarded([&] {
    if (const Hook* hook = loader.hook) {
      int& depth = hook->own_calls();
      depth = std::max(depth + static_cast<int>(to_integer(step, kWidthOf<int>)), 0);
    }
    return Ref::none();
  });
}

PyObject* inspect_all(PyObject* /*module*/, PyObject* /*unused*/) {
  return guarded([] { return function_pointers(); });
}

PyObject* inspect_one(PyObject* /*module*/, PyObject* name) {
  return guarded([&] { return Ref::own(PyObject_GetItem(function_pointers().get(), name)); });
}

PyObject* find_variable(PyObject* /*module*/, PyObject* name) {
  return guarded([&] { return make_int(address_of_variable(utf8(name))); });
}

int execute(PyObject* module) {
  return guarded(-1, [&] {
    Helper::load_all();
    if (loader.resolve == nullptr) {
      loader.add_table = add_table;
      loader.resolve = resolve_entry;
      loader.find_real = find_real;
      loader.set_hook = set_hook;
      loader.reals = {new std::atomic<void*>[kLibrary.symbols.size()] {}, kLibrary.symbols.size()};
    }
    const Ref capsule = Ref::own(PyCapsule_New(&loader, kLoaderCapsule, nullptr));
    check(PyModule_AddObjectRef(module, "_loader", capsule.get()));
    call_object(register_loader.get(), {make_str(kLibrary.module).get(), capsule.get()});
    return 0;
  });
}

std::array methods{
    PyMethodDef{"_inspect_function_pointers", inspect_all, METH_NOARGS,
                "_inspect_function_pointers($module, /)\n--\n\n"
                "Each function's address, or 0, under '__' and its symbol. Loads the library."},
    PyMethodDef{"_inspect_function_pointer", inspect_one, METH_O,
                "_inspect_function_pointer($module, name, /)\n--\n\n"
                "One entry of _inspect_function_pointers()."},
    PyMethodDef{"_count_as_own", count_as_own, METH_O,
                "_count_as_own($module, step, /)\n--\n\n"
                "With 1, a trace leaves this thread's calls out. With -1, that ends."},
    PyMethodDef{"_find_variable", find_variable, METH_O,
                "_find_variable($module, name, /)\n--\n\nIts address. Loads the library."},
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
