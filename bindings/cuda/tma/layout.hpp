// A tensor as a tensor map sees it: values of one data type, with strides in bytes.
#pragma once

#include "arguments.hpp"
#include "data_types.hpp"

namespace bindings::tma {

inline constexpr int64_t kStrideLimit = int64_t{1} << 40;

struct Layout {
  Element element;
  const DataType* type;
  int alignment;  // Of the address and the strides.
  int rank;
  PerAxis shape;    // The last axis counts values of `type`, so a pair of packed ones is two.
  PerAxis strides;  // The last axis has none.

  [[nodiscard]] int last() const { return rank - 1; }
  [[nodiscard]] std::span<const int64_t> axes(const PerAxis& values) const {
    return std::span(values).first(rank);
  }
};

// Refuses only what the driver's arguments cannot express.
Layout make_layout(const Tensor& tensor, const DataType& type, int alignment);

int required_alignment(const DataType& type, const Choice& interleave);

// The layout of a tensor that is to take the place of another, which it must match.
Layout matching_layout(const Tensor& tensor, const Layout& original);

}  // namespace bindings::tma
