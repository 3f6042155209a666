// What the trace learns from the driver: why a call failed, a kernel's name, and its faults.
#pragma once

#include "hook/module.hpp"

namespace bindings::hook {

extern const Observer kDriverObserver;

}  // namespace bindings::hook
