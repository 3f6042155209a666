// What a loader module offers the two layers above it, in its capsule `_resolve`.
#pragma once

#include <cstddef>

namespace bindings {

// The address of the library's function number `index`, or null with Python's error set.
// Needs the GIL.
using Resolve = void* (*)(size_t index);

inline constexpr const char* kResolveCapsule = "cuda.bindings._internal.resolve";

}  // namespace bindings
