// Lets a kernel have more dynamic shared memory than the 48 KiB that it gets unasked.
#pragma once

#include "launch.hpp"

namespace bindings::kernel {

// It needs the launch's context, and no GIL. What the device cannot give is left to the launch.
void allow_shared_memory(const Launchable& kernel, unsigned bytes);

}  // namespace bindings::kernel
