// Lets a thread of CUDA's own enter the interpreter, for as long as there is one.
#pragma once

#include "python/python.hpp"

namespace bindings {

// Has `last_chance` called, with the GIL, after the program's own exit handlers.
void call_before_shutdown(void (*last_chance)()) noexcept;

// Holds Python's shutdown up for a moment. It does not take the GIL.
class InterpreterLife : Pinned {
 public:
  InterpreterLife();
  ~InterpreterLife();

  // False once Python is shutting down.
  explicit operator bool() const { return is_alive_; }

 private:
  bool is_alive_;
};

class InterpreterVisit : Pinned {
 public:
  InterpreterVisit();
  ~InterpreterVisit();

  // False once Python is shutting down. Otherwise this thread holds the GIL.
  explicit operator bool() const { return static_cast<bool>(life_); }

 private:
  InterpreterLife life_;
  PyGILState_STATE state_ = PyGILState_UNLOCKED;
};

}  // namespace bindings
