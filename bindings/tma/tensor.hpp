// Reads another library's tensor, with no copy and no synchronisation.
#pragma once

#include <array>
#include <memory>

#include "core/python.hpp"
#include "dlpack.hpp"

namespace bindings::tma {

inline constexpr int kMaxRank = 5;

// In the tensor's own order, as everything is up to the call of the driver.
using PerAxis = std::array<int64_t, kMaxRank>;

struct Element {
  dlpack::TypeCode code;
  int64_t lane_bits;
  int64_t lanes = 1;

  [[nodiscard]] int64_t bits() const { return lane_bits * lanes; }
  bool operator==(const Element&) const = default;
};

// What a DLPack producer handed over. It keeps the memory alive.
using Export = std::unique_ptr<void, void (*)(void*)>;

struct Tensor {
  uintptr_t address = 0;
  bool is_surely_on_device = false;
  Element element{};
  int rank = 0;
  PerAxis shape{};
  PerAxis bit_strides{};
  Export exported{nullptr, nullptr};
};

Tensor import_tensor(PyObject* object);

}  // namespace bindings::tma
