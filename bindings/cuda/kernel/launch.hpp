// One launch: its dimensions, its keywords, and the call of the driver.
#pragma once

#include <atomic>

#include "driver.hpp"
#include "parameters.hpp"

namespace bindings::kernel {

struct Launchable {
  uint64_t handle;
  bool is_kernel;  // A CUkernel, which runs in any context.
  Parameters parameters;
  Ref code;  // What keeps it loaded, if that is no concern of the user's.
  mutable std::atomic<unsigned> shared_unasked = 0;  // Learned at the first launch that wants any.
};

// `values` and `keywords` are those of a vectorcall.
void launch(const Launchable& kernel, std::span<PyObject* const> values, PyObject* keywords);

}  // namespace bindings::kernel
