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

// Raises the CudaError of a failed call. `log_mark` was taken before it, and `arguments` is a dict.
[[noreturn]] void fail_call(const char* function, CUresult status, uint64_t log_mark,
                            const Ref& arguments);

}  // namespace bindings::kernel
