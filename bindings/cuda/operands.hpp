// The roles of the numbers that a library computes with: tensors, and scalars on either side.
#pragma once

#include "cuda/tensors/tensor.hpp"
#include "roles/keeping.hpp"
#include "roles/typed_values.hpp"

namespace bindings {

using dlpack::TypeCode;

struct KeyedElement {
  int64_t key;
  Element element;
};

// For a key that the table lacks, it is opaque and has no size.
Element element_for(std::span<const KeyedElement> table, Extent key);
Element complex_like(Element real, const Element& other);

struct OperandUse {
  static constexpr Extent kUnknown{0, true};

  Element element;           // An opaque one stands for any, and its size is the unit of the count.
  Extent stride = kUnknown;  // In elements, between the items of a vector or the runs of a matrix.
  Extent batch_stride = kUnknown;  // From one vector or matrix to the next.
  bool on_device = false;
  bool is_written = false;
  bool is_optional = false;  // It may be None, whatever its count.
  bool is_table = false;     // Of addresses, whose sign does not matter.
};

class TensorOperand {
 public:
  TensorOperand(PyObject* object, Borrower& borrower, const OperandUse& use);
  TensorOperand(PyObject* object, Borrower& borrower, const OperandUse& use, const Count& count);
  [[nodiscard]] AnyPointer get() const { return {address_}; }
  [[nodiscard]] std::shared_ptr<Keepsake> keepsake() const;

  // Asking takes time, which a raw address does not spend.
  template <typename Ask>
  void require_answer_of(Ask ask, const char* text) const {
    if (items_) require(Count(ask(), text));
  }

  struct Axis {
    int64_t step;  // In the tensor's elements.
    int64_t length;
  };

 private:
  void require(const Count& count) const;

  PyObject* owner_ = nullptr;  // Null for a raw address.
  void* address_ = nullptr;
  std::optional<size_t> items_;  // Where there is a size to check.
  Element element_;
  size_t own_item_size_ = 0;
  std::vector<Axis> axes_;  // Of a view with gaps.
  MemoryUse use_;
};

// Python's numbers where the library looks on the host, and else a tensor.
class ScalarOperand : Pinned {
 public:
  ScalarOperand(PyObject* object, Borrower& borrower, const OperandUse& use);
  ScalarOperand(PyObject* object, Borrower& borrower, const OperandUse& use, const Count& count);
  ~ScalarOperand();
  [[nodiscard]] AnyPointer get() const { return {address_}; }
  [[nodiscard]] Ref python() const;
  [[nodiscard]] std::shared_ptr<Keepsake> keepsake() const {
    return tensor_ ? tensor_->keepsake() : nullptr;
  }

 private:
  void convert(PyObject* object, Borrower& borrower, const OperandUse& use, const Count& count);

  Scratch<64> numbers_;
  const void* address_ = nullptr;
  PyObject* given_;
  std::optional<TensorOperand> tensor_;
  Element element_;
  std::optional<size_t> length_;  // Of a list.
};

// An attribute's value that a handle keeps. Where it is a pointer, that is to the device.
class KeptValue {
 public:
  KeptValue(PyObject* object, const ValueTable& table, uint64_t key, Borrower& borrower);
  [[nodiscard]] void* get() const { return value_->get(); }
  [[nodiscard]] size_t size() const { return value_->size(); }
  [[nodiscard]] std::shared_ptr<Keepsake> keepsake() const {
    return tensor_ ? tensor_->keepsake() : nullptr;
  }

 private:
  std::optional<TensorOperand> tensor_;
  std::optional<TypedValue> value_;
};

}  // namespace bindings
