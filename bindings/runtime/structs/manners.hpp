// The two sets of slots over a struct.
#pragma once

#include "structs/struct.hpp"

namespace bindings {

// The driver's manner: one struct, which is reached through getPtr() and `_ptr`.
Ref make_view_class(Class& info);
// NVML's: one struct or an array-like of them, with the buffer protocol and equality.
Ref make_record_class(Class& info);

}  // namespace bindings
