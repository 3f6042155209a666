// Reads another library's tensor, with no copy, and without waiting for it on the host.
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

std::string describe(const Element& element);

inline constexpr uintptr_t kLegacyStream = 1;  // As CUDA, DLPack and the array interface number it.

inline uintptr_t shown_stream(uintptr_t handle) { return handle != 0 ? handle : kLegacyStream; }

// Its shape and strides may be the producer's own, so read them before any Python code runs.
struct ForeignTensor {
  // The array interface does not tell, and then the driver is asked.
  enum class Place : uint8_t { Unknown, Host, Device, Managed };

  uintptr_t address = 0;
  Place place = Place::Unknown;
  int32_t device = 0;
  bool is_read_only = false;
  uintptr_t stream = 0;  // Its library's current one, where that is shown.
  Element element{};
  std::span<const int64_t> shape;
  const int64_t* strides = nullptr;  // Null for a compact tensor.
  int64_t stride_bits = 0;           // Their unit.
  Export exported{nullptr, nullptr};
  std::vector<int64_t> axes;  // Holds the shape and the strides, where the producer does not.

  // The bytes from its address to the end of its last item.
  [[nodiscard]] size_t span() const;
  [[nodiscard]] bool is_row_major() const;
  // How many bytes a copy may touch. Refuses a layout that it does not expect.
  [[nodiscard]] size_t room(Rows rows) const;
  // Where the device sees it. Refuses pageable memory, which the driver would let pass.
  [[nodiscard]] uintptr_t device_address() const;
  [[nodiscard]] bool is_seen_from_host() const;
};

struct TensorRequest {
  // A view is quicker than an export, and lasts for as long as the caller has the object.
  bool needs_export = false;
  bool needs_flags = false;
  bool is_for_device = false;  // So device memory need not be told from managed memory.
  // The stream that will use it. A library that does not show its own makes this one wait.
  std::optional<uintptr_t> stream;
  bool only_if_shown = false;  // Such a library's tensor is passed over.
};

// Nothing where the object is no tensor.
std::optional<ForeignTensor> find_tensor(PyObject* object, TensorRequest request);
bool is_tensor(PyObject* object);

// torch conjugates and negates by a flag, which its export drops.
void refuse_lazy_view(PyObject* object, const Element& element);

}  // namespace bindings
