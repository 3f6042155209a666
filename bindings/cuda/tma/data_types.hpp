// The data types of tensor maps, and the one that suits a tensor's elements.
#pragma once

#include <string_view>

#include "driver/api.hpp"
#include "tensor.hpp"

// The packed types came with the wide im2col call.
#define BINDINGS_TMA_HAS_BLACKWELL (CUDA_VERSION >= 12080)

namespace bindings::tma {

struct DataType {
  CUtensorMapDataType value;
  std::string_view name;
  int bits;  // Of one value in the tensor.
  bool is_float = false;
  bool is_spread = false;  // In shared memory, gaps give each value a byte.

  [[nodiscard]] bool is_packed() const { return bits < 8; }
  [[nodiscard]] int shared_bits() const { return is_spread ? 8 : bits; }
};

const DataType& data_type_of(const Element& element);

// The caller's own choice, which must be packed or as wide as the elements.
const DataType& data_type_instead_of(const Element& element, int value);

// As in "float32".

}  // namespace bindings::tma
