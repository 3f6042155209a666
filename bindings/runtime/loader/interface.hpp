// What a loader module offers the modules above it, in its capsule `_loader`.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>

#include "python/python.hpp"

namespace bindings {

using Entries = std::span<std::atomic<void*>>;

// What the trace and the fake GPU put between the function tables and the library.
struct Hook {
  // What the tables get in place of `real`, which is null until the library is loaded.
  void* (*entry)(const Hook& self, size_t index, void* real);
  // Tells of a search for the library, which has found `path` or else failed with `error`.
  void (*searched)(const Hook& self, const char* soname, PyObject* places, const char* path,
                   const char* error);
  // How deep this thread is in calls that the bindings make of their own accord.
  int& (*own_calls)();
};

// Its functions need the GIL.
struct Loader {
  // Has a table filled with the others, from now on.
  void (*add_table)(Entries table);
  // These two load the library if need be. Null means that Python's error is set.
  void* (*resolve)(size_t index);
  void* (*find_real)(size_t index);
  // Call it again when the hook's entries change.
  void (*set_hook)(const Hook* hook);

  Entries reals;
  std::atomic<const Hook*> hook;
  std::atomic<bool> is_filled;  // The library is loaded, or a fake stands in for all of it.
};

inline constexpr const char* kLoaderCapsule = "cuda.bindings._internal.loader";

// Calls that the program did not ask for. A trace does not show them, and a fake does not count
// them.
class OwnCalls : Pinned {
 public:
  explicit OwnCalls(const Hook* hook) : depth_(hook != nullptr ? &hook->own_calls() : nullptr) {
    if (depth_ != nullptr) ++*depth_;
  }
  ~OwnCalls() {
    if (depth_ != nullptr) --*depth_;
  }

 private:
  int* depth_;
};

}  // namespace bindings
