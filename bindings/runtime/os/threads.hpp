// What the bindings ask of the system's threads and processes.
#pragma once

#include <pthread.h>
#include <unistd.h>

namespace bindings::os {

[[noreturn]] inline void sleep_for_ever() {
  while (true) pause();
}

inline bool is_main_thread() { return gettid() == getpid(); }

inline bool call_in_forked_child(void (*function)()) noexcept {
  return pthread_atfork(nullptr, nullptr, function) == 0;
}

}  // namespace bindings::os
