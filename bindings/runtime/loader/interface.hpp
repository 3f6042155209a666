// What a loader module offers the two layers above it, in its capsule `_resolve`.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>

namespace bindings {

using Entries = std::span<std::atomic<void*>>;

// Fills in every function that the library has. It returns the one numbered `index`, or null with
// Python's error set. Needs the GIL.
using Resolve = void* (*)(size_t index, Entries entries);

inline constexpr const char* kResolveCapsule = "cuda.bindings._internal.resolve";

}  // namespace bindings
