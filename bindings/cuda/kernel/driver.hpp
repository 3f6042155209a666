// The driver's classes and failures, as a launch needs them.
#pragma once

#include "driver/api.hpp"
#include "values/descriptors.hpp"

namespace bindings::kernel {

struct DriverClasses {
  Class& function;
  Class& kernel;
  Class& stream;
  Class& attribute;
};
const DriverClasses& classes();

// Raises the CudaError of a failed call.
[[noreturn]] void fail_call(const char* function, CUresult status);

}  // namespace bindings::kernel
