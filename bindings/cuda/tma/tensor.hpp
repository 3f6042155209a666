// Another library's tensor, of a rank that a tensor map can have.
#pragma once

#include <array>

#include "cuda/tensors/tensor.hpp"

namespace bindings::tma {

inline constexpr int kMaxRank = 5;

// In the tensor's own order, as everything is up to the call of the driver.
using PerAxis = std::array<int64_t, kMaxRank>;

struct Tensor {
  uintptr_t address = 0;
  ForeignTensor::Place place{};
  Element element{};
  int rank = 0;
  PerAxis shape{};
  PerAxis bit_strides{};
  Export exported{nullptr, nullptr};
};

Tensor import_tensor(PyObject* object);
uintptr_t device_address(const Tensor& tensor);

}  // namespace bindings::tma
