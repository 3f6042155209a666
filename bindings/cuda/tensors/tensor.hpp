// Reads another library's tensor, with no copy and no synchronisation.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cuda/tensors/dlpack.hpp"
#include "roles/checks.hpp"

namespace bindings {

struct Element {
  dlpack::TypeCode code;
  int64_t lane_bits;
  int64_t lanes = 1;

  [[nodiscard]] int64_t bits() const { return lane_bits * lanes; }
  bool operator==(const Element&) const = default;
};

// What a DLPack producer handed over. It keeps the memory alive.
using Export = std::unique_ptr<void, void (*)(void*)>;

// Its shape and strides may be the producer's own, so read them before any Python code runs.
struct ForeignTensor {
  uintptr_t address = 0;
  bool is_surely_on_device = false;
  Element element{};
  std::span<const int64_t> shape;
  const int64_t* strides = nullptr;  // Null for a compact tensor.
  int64_t stride_bits = 0;           // Their unit.
  Export exported{nullptr, nullptr};
  std::vector<int64_t> axes;  // Holds the shape and the strides, where the producer does not.

  // How many bytes a copy may touch. Refuses gaps that it does not expect.
  [[nodiscard]] size_t room(Rows rows) const;
  // Where the device sees it. Refuses pageable memory, which the driver would let pass.
  [[nodiscard]] uintptr_t device_address() const;
};

// A view is quicker, and lasts for as long as the caller has the object.
enum class Hold : bool { View, Export };

// Nothing where the object is no tensor.
std::optional<ForeignTensor> find_tensor(PyObject* object, Hold hold = Hold::View);

}  // namespace bindings
