// Packs a kernel's arguments, with no list of types: each parameter's size decides.
#pragma once

#include <span>
#include <vector>

#include "python/scratch.hpp"

namespace bindings::kernel {

class PackedArguments {
 public:
  // Without `sizes`, each argument must have a size of its own.
  PackedArguments(std::span<PyObject* const> values, const std::vector<size_t>* sizes);
  [[nodiscard]] void** get() const { return pointers_; }

 private:
  Scratch<512> storage_;
  void** pointers_;
};

}  // namespace bindings::kernel
