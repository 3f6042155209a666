#include "layout.hpp"

#include <algorithm>
#include <numeric>

#include "python/text.hpp"

namespace bindings::tma {
namespace {

std::string bytes_text(int64_t bits) {
  return bits % 8 == 0 ? text(bits / 8, " bytes") : text(bits, " bits");
}

void require_contiguous_last_axis(const Tensor& tensor) {
  const int last = tensor.rank - 1;
  const int64_t bits = tensor.element.bits();
  if (tensor.shape[last] <= 1 || tensor.bit_strides[last] == bits) return;

  for (int axis = last - 1; axis >= 0; --axis) {
    if (tensor.shape[axis] <= 1 || tensor.bit_strides[axis] != bits) continue;
    std::vector<int64_t> order(tensor.rank);
    std::iota(order.begin(), order.end(), 0);
    std::rotate(order.begin() + axis, order.begin() + axis + 1, order.end());
    refuse("the last axis must be the contiguous one, but axis ", axis,
           " is; permute the tensor, and each per-axis argument, by ", tuple_text(order));
  }
  refuse("the last axis must be contiguous, but axis ", last, " has a stride of ",
         bytes_text(tensor.bit_strides[last]), " and an element has ", bytes_text(bits),
         "; make a contiguous copy");
}

int64_t values_in_last_axis(const Tensor& tensor, const DataType& type) {
  const int last = tensor.rank - 1;
  if (type.bits == tensor.element.bits()) return tensor.shape[last];
  int64_t bits = 0;
  if (__builtin_mul_overflow(tensor.shape[last], tensor.element.bits(), &bits)) {
    refuse("axis ", last, " has a size of ", tensor.shape[last], ", which must be from 1 to 2^32");
  }
  if (bits % type.bits != 0) {
    refuse("axis ", last, " holds ", bits, " bits, which must be a multiple of ", type.bits,
           " for dtype ", type.name);
  }
  return bits / type.bits;
}

int64_t byte_stride(const Tensor& tensor, int axis, int alignment) {
  const int64_t bits = tensor.bit_strides[axis];
  // Frameworks leave the stride of an axis of size 1 arbitrary, but the driver checks it.
  const bool is_acceptable = bits >= 0 && bits / 8 < kStrideLimit && bits % (alignment * 8) == 0;
  if (tensor.shape[axis] == 1 && !is_acceptable) return 0;
  if (bits % 8 != 0) {
    refuse("axis ", axis, " has a stride of ", bits, " bits, which must be a multiple of ",
           alignment, " bytes");
  }
  return bits / 8;
}

}  // namespace

int required_alignment(const DataType& type, const Choice& interleave) {
  return type.is_spread || interleave.is("32B") ? 32 : 16;
}

Layout make_layout(const Tensor& tensor, const DataType& type, int alignment) {
  require_contiguous_last_axis(tensor);
  Layout layout{tensor.element, &type, alignment, tensor.rank, tensor.shape, {}};
  layout.shape[layout.last()] = values_in_last_axis(tensor, type);
  for (int axis = 0; axis < layout.last(); ++axis) {
    layout.strides[axis] = byte_stride(tensor, axis, alignment);
  }
  return layout;
}

Layout matching_layout(const Tensor& tensor, const Layout& original) {
  if (tensor.element != original.element) {
    refuse("the tensor holds ", describe(tensor.element), ", but the map was made for ",
           describe(original.element));
  }
  const Layout layout = make_layout(tensor, *original.type, original.alignment);
  if (!std::ranges::equal(layout.axes(layout.shape), original.axes(original.shape))) {
    refuse("the tensor has the shape ", tuple_text(layout.axes(layout.shape)),
           ", but the map was made for ", tuple_text(original.axes(original.shape)));
  }
  for (int axis = 0; axis < layout.last(); ++axis) {
    if (layout.shape[axis] == 1 || layout.strides[axis] == original.strides[axis]) continue;
    refuse("axis ", axis, " has a stride of ", layout.strides[axis],
           " bytes, but the map was made for ", original.strides[axis]);
  }
  return layout;
}

}  // namespace bindings::tma
