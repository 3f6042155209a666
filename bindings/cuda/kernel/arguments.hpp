// Packs a kernel's arguments, each as its parameter's type demands.
#pragma once

#include <span>

#include "parameters.hpp"
#include "python/scratch.hpp"

namespace bindings::kernel {

class PackedArguments {
 public:
  // The tensors among them may choose the borrower's stream.
  PackedArguments(std::span<PyObject* const> values, const Parameters& parameters,
                  Borrower& borrower);
  [[nodiscard]] void** get() const { return pointers_; }

 private:
  Scratch<512> storage_;
  void** pointers_;
};

}  // namespace bindings::kernel
