// Lets a thread of CUDA's own enter the interpreter, for as long as there is one.
#pragma once

#include "python/python.hpp"

namespace bindings {

// Has `last_chance` called, with the GIL, after the program's own exit handlers.
void call_before_shutdown(void (*last_chance)()) noexcept;

class InterpreterVisit : Pinned {
 public:
  InterpreterVisit();
  ~InterpreterVisit();

  // False once Python is shutting down. Otherwise this thread holds the GIL.
  explicit operator bool() const { return entered_; }

 private:
  bool entered_;
  PyGILState_STATE state_ = PyGILState_UNLOCKED;
};

}  // namespace bindings
