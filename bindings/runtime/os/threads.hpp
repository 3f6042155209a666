// What the bindings ask of the system's threads and processes.
#pragma once

#include <cstdint>

namespace bindings::os {

[[noreturn]] void sleep_for_ever();

uint64_t thread_id();
uint64_t main_thread_id();
inline bool is_main_thread() { return thread_id() == main_thread_id(); }

bool call_in_forked_child(void (*function)()) noexcept;
// `after` is called in the parent and in the child.
bool call_around_fork(void (*before)(), void (*after)()) noexcept;

}  // namespace bindings::os
