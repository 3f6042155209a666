#include "python/foreign_thread.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "python/helpers.hpp"

namespace bindings {
namespace {

// A callback that never ends must not keep the process from ending.
constexpr std::chrono::seconds kPatience{5};

std::atomic<bool> is_open = false;
std::atomic<int> visitors = 0;
void (*before_shutdown)() = nullptr;

Ref watch_for_shutdown(PyObject* at_exit);
Helper register_at_exit("_internal.register_at_exit", watch_for_shutdown);

// The threads that were visiting do not exist in a forked child.
[[maybe_unused]] const bool kWatchesForks = os::call_in_forked_child([] { visitors = 0; });

int watch_again(void* /*unused*/) {
  return guarded(-1, [] { return watch_for_shutdown(register_at_exit.get()) ? 0 : -1; });
}

void close_interpreter(PyObject* /*capsule*/) {
  // With Python code running, this is no exit but atexit._clear(), as in a forked child.
  if (PyEval_GetFrame() != nullptr) return void(Py_AddPendingCall(watch_again, nullptr));
  if (before_shutdown != nullptr) before_shutdown();
  is_open = false;
  const ReleasedGil released;
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (visitors > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

// atexit drops its handlers' arguments after the last handler has run, and just before threads
// lose the interpreter. So a user's own handler can still wait for callbacks.
Ref watch_for_shutdown(PyObject* at_exit) {
  const Ref sentinel = Ref::own(PyCapsule_New(&is_open, nullptr, close_interpreter));
  auto* does_nothing = reinterpret_cast<PyObject*>(&PyBool_Type);
  call_object(at_exit, {does_nothing, sentinel.get()});
  is_open = !is_finalizing();
  return Ref::share(at_exit);
}

}  // namespace

void call_before_shutdown(void (*last_chance)()) noexcept { before_shutdown = last_chance; }

InterpreterLife::InterpreterLife() {
  ++visitors;
  is_alive_ = is_open && !is_finalizing();
}

InterpreterLife::~InterpreterLife() { --visitors; }

InterpreterVisit::InterpreterVisit() {
  if (life_) state_ = PyGILState_Ensure();
}

InterpreterVisit::~InterpreterVisit() {
  if (life_) PyGILState_Release(state_);
}

}  // namespace bindings
