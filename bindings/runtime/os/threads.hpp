// What the bindings ask of the system's threads and processes.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <cstdint>

namespace bindings::os {

[[noreturn]] inline void sleep_for_ever() {
  while (true) pause();
}

inline uint64_t process_id() { return getpid(); }
// That of the main thread is the process's.
inline uint64_t thread_id() { return gettid(); }
inline bool is_main_thread() { return thread_id() == process_id(); }

inline bool call_in_forked_child(void (*function)()) noexcept {
  return pthread_atfork(nullptr, nullptr, function) == 0;
}

// `after` is called in the parent and in the child.
inline bool call_around_fork(void (*before)(), void (*after)()) noexcept {
  return pthread_atfork(before, after, after) == 0;
}

}  // namespace bindings::os
