#include "core/foreign_thread.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace bindings {
namespace {

// A callback that never ends must not keep the process from ending.
constexpr std::chrono::seconds kPatience{5};

std::atomic<bool> is_open = false;
std::atomic<bool> is_exiting = false;  // So a daemon thread cannot open the interpreter again.
std::atomic<int> visitors = 0;

PyObject* note_exit(PyObject* /*self*/, PyObject* /*sentinel*/) {
  is_exiting = true;
  Py_RETURN_NONE;
}

PyMethodDef note_exit_method{"note_exit", note_exit, METH_O, nullptr};

// The threads that were visiting do not exist in a forked child.
[[maybe_unused]] const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { visitors = 0; });

void close_interpreter(PyObject* /*capsule*/) {
  is_open = false;
  const ReleasedGil released;
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (visitors > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

// atexit drops its handlers' arguments after the last handler has run, and just before threads
// lose the interpreter. So a user's own handler can still wait for callbacks.
void watch_for_shutdown() {
  if (is_open || is_exiting || is_finalizing()) return;
  const Ref atexit = Ref::own(PyImport_ImportModule("atexit"));
  const Ref handler = Ref::own(PyCFunction_New(&note_exit_method, nullptr));
  const Ref sentinel = Ref::own(PyCapsule_New(&is_open, nullptr, close_interpreter));
  call_object(attribute(atexit.get(), "register").get(), {handler.get(), sentinel.get()});
  is_open = true;
}

InterpreterVisit::InterpreterVisit() {
  ++visitors;
  entered_ = is_open;
  if (entered_) state_ = PyGILState_Ensure();
}

InterpreterVisit::~InterpreterVisit() {
  if (entered_) PyGILState_Release(state_);
  --visitors;
}

}  // namespace bindings
