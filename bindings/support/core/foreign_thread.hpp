// Lets a thread of CUDA's own enter the interpreter, for as long as there is one.
#pragma once

#include "core/python.hpp"

namespace bindings {

// Call with the GIL, before handing CUDA anything that may call back.
void watch_for_shutdown();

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
