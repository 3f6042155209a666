#include "hook/module.hpp"

#include <array>

#include "hook/intercept.hpp"
#include "hook/routing.hpp"
#include "hook/traces.hpp"
#include "python/demangle.hpp"
#include "python/helpers.hpp"
#include "python/items.hpp"
#include "python/numbers.hpp"

namespace bindings::hook {
namespace {

using SharedTrace = std::shared_ptr<Trace>;

void parse(int has_parsed) { check(has_parsed - 1); }

Library& library_named(std::string_view name) {
  const auto found = std::ranges::find(kPackage.libraries, name, &Library::name);
  if (found == kPackage.libraries.end()) fail(PyExc_KeyError, std::string(name));
  return **found;
}

const SharedTrace& trace_in(PyObject* capsule) {
  void* pointer = PyCapsule_GetPointer(capsule, "trace");
  if (pointer == nullptr) throw PythonError{};
  return *static_cast<SharedTrace*>(pointer);
}

// It imports a loader, so it cannot be part of this module's import, which loaders ask for.
void connect_observer() {
  if (kPackage.observer != nullptr) check(kPackage.observer->connect());
}

Ref attach_loader(PyObject* arguments) {
  const char* name = nullptr;
  PyObject* capsule = nullptr;
  parse(PyArg_ParseTuple(arguments, "sO", &name, &capsule));
  void* loader = PyCapsule_GetPointer(capsule, kLoaderCapsule);
  if (loader == nullptr) throw PythonError{};
  attach(library_named(name), *static_cast<Loader*>(loader));
  return Ref::none();
}

Ref start(PyObject* arguments) {
  PyObject* patterns = nullptr;
  std::array<int, 3> flags{};
  int descriptor = -1;
  parse(PyArg_ParseTuple(arguments, "Opppi", &patterns, flags.data(), &flags[1], &flags[2],
                         &descriptor));
  connect_observer();
  const auto trace = std::make_shared<Trace>();
  Items(patterns).for_each(
      [&](size_t /*index*/, PyObject* each) { trace->options.patterns.push_back(utf8(each)); });
  trace->options.only_failures = flags[0] != 0;
  trace->options.synchronizes = flags[1] != 0;
  trace->options.keeps_calls = flags[2] != 0;
  if (descriptor >= 0) trace->options.output.emplace(descriptor);
  Ref capsule = Ref::own(PyCapsule_New(new SharedTrace(trace), "trace", [](PyObject* self) {
    delete static_cast<SharedTrace*>(PyCapsule_GetPointer(self, "trace"));
  }));
  start_trace(trace);
  refresh_tables();
  return capsule;
}

Ref stop(PyObject* arguments) {
  PyObject* capsule = nullptr;
  parse(PyArg_ParseTuple(arguments, "O", &capsule));
  stop_trace(trace_in(capsule));
  refresh_tables();
  return Ref::none();
}

Ref take_calls(PyObject* arguments) {
  PyObject* capsule = nullptr;
  PyObject* name_number = nullptr;
  parse(PyArg_ParseTuple(arguments, "OO", &capsule, &name_number));
  Trace& trace = *trace_in(capsule);
  std::vector<SharedCall> calls;
  (lock_traces(), calls.swap(trace.calls));
  return make_list(calls.size(),
                   [&](size_t index) { return to_python(*calls[index], name_number); });
}

Ref resources(PyObject* arguments) {
  PyObject* capsule = nullptr;
  PyObject* name_number = nullptr;
  parse(PyArg_ParseTuple(arguments, "OO", &capsule, &name_number));
  const Trace& trace = *trace_in(capsule);
  std::vector<std::pair<Resource, SharedCall>> all;
  (lock_traces(), all.assign(trace.resources.begin(), trace.resources.end()));
  return make_list(all.size(), [&](size_t index) {
    const auto& [resource, call] = all[index];
    return Ref::own(
        PyTuple_Pack(2, make_int(resource.first).get(), to_python(*call, name_number).get()));
  });
}

Ref fake_with(PyObject* arguments) {
  PyObject* answer = nullptr;
  PyObject* errors = nullptr;
  parse(PyArg_ParseTuple(arguments, "OO!", &answer, &PyList_Type, &errors));
  connect_observer();
  set_fake(answer, errors);
  refresh_tables();
  return Ref::none();
}

Ref mark_stale(PyObject* arguments) {
  unsigned long long first = 0;
  unsigned long long end = 0;
  parse(PyArg_ParseTuple(arguments, "KK", &first, &end));
  set_stale(first, end);
  return Ref::none();
}

Ref describe(PyObject* arguments) {
  const char* name = nullptr;
  parse(PyArg_ParseTuple(arguments, "s", &name));
  const Library& library = library_named(name);
  const Ref types = make_list(library.types.size(), [&](size_t index) {
    const Type& each = library.types[index];
    return Ref::own(Py_BuildValue("isIIII", static_cast<int>(each.kind), library.text(each.name),
                                  each.size, each.target, each.first, each.count));
  });
  const Ref members = make_list(library.members.size(), [&](size_t index) {
    const Member& each = library.members[index];
    return Ref::own(Py_BuildValue("sILiiiii", library.text(each.name), each.type,
                                  static_cast<long long>(each.value), each.counter, each.is_read,
                                  each.is_written, each.first_bit, each.bits));
  });
  const Ref functions = make_list(library.functions.size(), [&](size_t index) {
    const Function& each = library.functions[index];
    return Ref::own(Py_BuildValue("sIIIiOi", library.text(each.name), each.result, each.first,
                                  each.count, each.returns == Function::Returns::Status,
                                  make_int(library.thunks[index]).get(),
                                  library.needs_gpu && !each.is_inline));
  });
  const Ref successes = make_list(library.successes.size(), [&](size_t index) {
    return Ref::own(PyLong_FromLong(library.successes[index]));
  });
  return Ref::own(Py_BuildValue("OOOIiO", types.get(), members.get(), functions.get(),
                                library.status, library.sentinel, successes.get()));
}

Ref libraries(PyObject* /*arguments*/) {
  return make_list(kPackage.libraries.size(),
                   [](size_t index) { return make_str(kPackage.libraries[index]->name); });
}

Ref add_to_log(PyObject* arguments) {
  const char* line = nullptr;
  parse(PyArg_ParseTuple(arguments, "s", &line));
  if (kPackage.observer != nullptr) kPackage.observer->log(line);
  return Ref::none();
}

Ref demangle(PyObject* arguments) {
  const char* symbol = nullptr;
  parse(PyArg_ParseTuple(arguments, "s", &symbol));
  return make_str(bindings::demangle(symbol));
}

template <Ref (*Body)(PyObject*)>
constexpr PyMethodDef method(const char* name) {
  return {name,
          [](PyObject* /*module*/, PyObject* arguments) {
            return guarded([&] { return Body(arguments); });
          },
          METH_VARARGS, nullptr};
}

int execute(PyObject* /*module*/) {
  return guarded(-1, [] { return Helper::load_all(), 0; });
}

}  // namespace

// _thunks.pyi says what each function does.
PyObject* create_module() {
  static std::array methods{method<attach_loader>("attach"),
                            method<start>("start"),
                            method<stop>("stop"),
                            method<take_calls>("take_calls"),
                            method<resources>("resources"),
                            method<fake_with>("fake"),
                            method<mark_stale>("stale"),
                            method<describe>("describe"),
                            method<libraries>("libraries"),
                            method<add_to_log>("log"),
                            method<demangle>("demangle"),
                            PyMethodDef{}};
  static PyModuleDef definition{.m_base = PyModuleDef_HEAD_INIT,
                                .m_name = BINDINGS_PACKAGE "._internal._thunks",
                                .m_methods = methods.data(),
                                .m_slots = module_slots(execute)};
  return PyModuleDef_Init(&definition);
}

}  // namespace bindings::hook
