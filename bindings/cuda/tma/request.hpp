// All that a caller asks of a tensor map, in the caller's terms.
#pragma once

#include "layout.hpp"

namespace bindings::tma {

enum class Kind : uint8_t { Tiled, Im2col, Im2colWide };

struct Request {
  Kind kind;
  uintptr_t address;
  Layout layout;
  PerAxis element_strides;
  Choice interleave;
  Choice swizzle;
  Choice l2_promotion;
  Choice oob_fill;

  PerAxis box;  // Tiled only.

  // The im2col kinds only.
  PerAxis lower_corner;
  PerAxis upper_corner;
  int64_t channels_per_pixel;
  int64_t pixels_per_column;
  Choice mode;

  [[nodiscard]] int corner_count() const { return kind == Kind::Im2col ? layout.rank - 2 : 1; }

  // The spatial axes come just before the channels, or last of all in an interleaved tensor.
  [[nodiscard]] int corner_axis(int index) const {
    return (interleave.is("NONE") ? layout.last() : layout.rank) - corner_count() + index;
  }
};

}  // namespace bindings::tma
