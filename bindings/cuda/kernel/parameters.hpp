// What is known of a kernel's parameters, from their C++ types and from the driver's sizes.
#pragma once

#include <optional>
#include <vector>

#include "cuda/tensors/tensor.hpp"

namespace bindings::kernel {

struct Parameter {
  // As `_signature.py` numbers them.
  enum class Kind : uint8_t { Unknown, Number, Struct, Pointer };

  Kind kind = Kind::Unknown;
  std::string name;
  std::string type;                // As C++ spells it.
  std::optional<Element> element;  // Of a number, or of what a pointer points at.
  bool has_sign = true;            // A plain char may be either.
  bool is_const = false;           // Of what a pointer points at.
  bool is_strided = false;
  size_t size = 0;  // Zero where only the argument can tell.
};

struct Parameters {
  std::string kernel;  // Its name, for messages.
  std::vector<Parameter> all;
  bool is_count_known = true;
  bool has_sizes = false;  // From the driver.
};

// `signature` may be None. `strided` is a bool, or the names and positions of some parameters.
// A signature is true where it comes from the compiler.
Parameters learn_parameters(uint64_t handle, bool is_kernel, PyObject* signature, PyObject* strided,
                            bool is_signature_true);

// Such as "argument 1 (const float* x)".
std::string label(const Parameter& parameter, size_t position);

}  // namespace bindings::kernel
