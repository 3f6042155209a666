#include "tensor.hpp"

#include <algorithm>

#include "python/text.hpp"

namespace bindings::tma {
namespace {

void set_rank(Tensor& tensor, int64_t rank) {
  if (rank < 1 || rank > kMaxRank) {
    refuse("the tensor has ", rank, " axes, and must have 1 to ", kMaxRank);
  }
  tensor.rank = static_cast<int>(rank);
}

// Takes strides in units of `unit_bits`, or null for those of a compact tensor.
void set_strides(Tensor& tensor, const int64_t* strides, int64_t unit_bits) {
  int64_t compact = tensor.element.bits();
  bool compact_overflows = false;
  for (int axis = tensor.rank - 1; axis >= 0; --axis) {
    int64_t& stride = tensor.bit_strides[axis] = compact;
    const bool overflows = strides != nullptr
                               ? __builtin_mul_overflow(strides[axis], unit_bits, &stride)
                               : compact_overflows;
    if (overflows && tensor.shape[axis] > 1) {
      refuse("axis ", axis,
             " has a negative or huge stride, which must be from 0 to 2^40 - 1 bytes");
    }
    compact_overflows |= __builtin_mul_overflow(compact, tensor.shape[axis], &compact);
  }
}

}  // namespace

Tensor import_tensor(PyObject* object) {
  std::optional<ForeignTensor> found = find_tensor(object, {.needs_export = true});
  if (!found) fail_type("a tensor with __dlpack__ or __cuda_array_interface__", object);
  Tensor tensor{found->address, found->place, found->element};
  set_rank(tensor, std::ssize(found->shape));
  std::ranges::copy(found->shape, tensor.shape.begin());
  set_strides(tensor, found->strides, found->stride_bits);
  tensor.exported = std::move(found->exported);
  refuse_lazy_view(object, tensor.element);
  return tensor;
}

uintptr_t device_address(const Tensor& tensor) {
  return ForeignTensor{.address = tensor.address,
                       .place = tensor.place,
                       .shape = std::span(tensor.shape).first(tensor.rank)}
      .device_address();
}

}  // namespace bindings::tma
