// Reads memory that may not be there.
#pragma once

#include <cstddef>

namespace bindings::os {

// Copies from an address that may be wrong, and tells whether it could.
bool try_copy(void* target, const void* source, size_t size) noexcept;

}  // namespace bindings::os
