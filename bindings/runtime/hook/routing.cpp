#include "hook/routing.hpp"

#include <algorithm>
#include <cstring>

#include "hook/module.hpp"
#include "hook/traces.hpp"
#include "loader/table.hpp"
#include "python/foreign_thread.hpp"

namespace bindings::hook {
namespace {

// It is one function for the life of the process, so threads need no reference of their own.
std::atomic<PyObject*> fake = nullptr;
std::atomic<PyObject*> unraised = nullptr;
// Each range's end, by its start. It has no destructor, since clients clean up at exit.
std::atomic<std::map<uint64_t, uint64_t>*> stale = nullptr;

bool is_stale(uint64_t bits) {
  if (bits == 0) return false;
  const auto lock = lock_traces();
  const auto after = stale.load()->upper_bound(bits);
  return after != stale.load()->begin() && bits < std::prev(after)->second;
}

void set_status(const Invocation& call, int status) {
  const size_t size = std::min<size_t>(call.library.types[call.library.status].size, sizeof status);
  if (size != 0 && (call.function().returns == Function::Returns::Status ||
                    call.function().result == call.library.status))
    std::memcpy(call.result, &status, size);
}

// For where no fake is left to ask. Clients destroy what they have cached long after a test.
void answer_alone(const Invocation& call) {
  const Library& library = call.library;
  set_status(call, call.function().ended >= 0 ? library.successes[0] : library.invalid);
}

bool has_stale_argument(const Invocation& call, size_t position) {
  const Type& type = call.library.types[call.parameters()[position].type];
  return type.kind == Type::Kind::Handle &&
         is_stale(load_bits(call.arguments[position], type.size));
}

// Answers a call whose handle is stale, and tells whether it was one.
bool refuse_stale(const Invocation& call) {
  if (!has_faked() || !call.library.needs_gpu) return false;
  if (const int ended = call.function().ended; ended >= 0 && has_stale_argument(call, ended)) {
    answer_alone(call);
    return true;
  }
  for (size_t position = 0; position < call.parameters().size(); ++position) {
    if (!has_stale_argument(call, position)) continue;
    set_status(call, call.library.invalid);
    if (kPackage.observer != nullptr)
      kPackage.observer->log("The handle or address belongs to a FakeGPU that has ended.");
    return true;
  }
  return false;
}

bool ask_fake(PyObject* answer, const Invocation& call) {
  const bool can_raise = own_calls() == 0 && PyGILState_GetThisThreadState() != nullptr;
  const InterpreterVisit visit;
  if (!visit) {
    if (call.library.needs_gpu) answer_alone(call);
    return call.library.needs_gpu;
  }
  const Ref earlier = PyErr_Occurred() != nullptr ? take_error() : Ref();
  set_status(call, call.library.successes[0]);  // Unless the fake refuses.
  // What the fake calls back is the program's again.
  const int depth = std::exchange(own_calls(), 0);
  PyObject* answered = without_unwinding([&] {
    return PyObject_CallFunction(
        answer, "snKKO", call.library.name, static_cast<Py_ssize_t>(call.index),
        reinterpret_cast<unsigned long long>(call.arguments),
        reinterpret_cast<unsigned long long>(call.result), depth > 0 ? Py_True : Py_False);
  });
  own_calls() = depth;
  if (answered == nullptr) {
    set_status(call, call.library.sentinel);
    if ((earlier || !can_raise) && PyList_Append(unraised, take_error().get()) != 0)
      PyErr_WriteUnraisable(answer);
  }
  Py_XDECREF(answered);
  if (earlier) raise_error(earlier);
  return answered != Py_False;
}

}  // namespace

void set_fake(PyObject* answer, PyObject* errors) {
  unraised = Py_NewRef(errors);
  fake = answer != Py_None ? Py_NewRef(answer) : nullptr;
}

void set_stale(uint64_t first, uint64_t end) {
  const auto lock = lock_traces();
  if (stale == nullptr) stale = new std::map<uint64_t, uint64_t>();
  (*stale)[first] = end;
}

bool is_faking() { return fake != nullptr; }
bool has_faked() { return stale != nullptr; }

int& own_calls() {
  static thread_local int depth = 0;
  return depth;
}

void perform(const Invocation& invocation) {
  if (refuse_stale(invocation)) return;
  if (PyObject* answer = fake; answer != nullptr && ask_fake(answer, invocation)) return;
  const Loader& loader = *invocation.library.loader;
  void* real = loader.reals[invocation.index];
  if (real == nullptr) real = resolve_from_any_thread(loader.find_real, invocation.index);
  if (real == nullptr) return set_status(invocation, invocation.library.sentinel);
  invocation.invoke(real, invocation.arguments, invocation.result);
}

int status_of(const Invocation& invocation) {
  return static_cast<int>(
      load_bits(invocation.result, invocation.library.types[invocation.library.status].size));
}

}  // namespace bindings::hook
