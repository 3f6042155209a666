#include "cuda/operands.hpp"

#include <algorithm>

#include "cuda/tensors/borrowing.hpp"
#include "cuda/tensors/numbers.hpp"
#include "cuda/wrappers.hpp"
#include "python/text.hpp"

namespace bindings {
namespace {

bool is_typed(const Element& element) { return element.code != TypeCode::Opaque; }

using Axis = TensorOperand::Axis;
using Axes = std::vector<Axis>;

Axes long_axes(const ForeignTensor& tensor) {
  Axes axes;
  const int64_t bits = std::max<int64_t>(tensor.element.bits(), 1);
  for (size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    if (tensor.shape[axis] > 1)
      axes.push_back({tensor.strides[axis] * tensor.stride_bits / bits, tensor.shape[axis]});
  }
  return axes;
}

// The axes are in the order of their steps. Several may count as one, where each continues the
// last.
bool has_strides_of(Axes axes, const OperandUse& use) {
  const auto batch = std::ranges::find_if(
      axes, [&](Axis axis) { return bool(Extent::with_sign(axis.step) == use.batch_stride); });
  if (batch != axes.end()) axes.erase(batch);
  if (!axes.empty() && axes[0].step == 1) {
    axes.erase(axes.begin());
    if (!axes.empty() && axes[0].step == 1) return false;
  }
  if (axes.empty()) return true;
  const auto leaves_gap = [](Axis inner, Axis outer) {
    return !(Extent::of(inner.step) * Extent::of(inner.length) == Extent::of(outer.step));
  };
  return !(use.stride == OperandUse::kUnknown) && std::cmp_equal(axes[0].step, use.stride.value) &&
         std::ranges::adjacent_find(axes, leaves_gap) == axes.end();
}

// A contiguous tensor is plain memory, and has no axes here. Any other must have the strides that
// the library is told.
Axes require_layout(const ForeignTensor& tensor, const OperandUse& use) {
  if (use.batch_stride.from_negative && use.batch_stride.value != 0)
    refuse("with a negative stride, the batch would reach before the tensor's start");
  if (tensor.is_row_major()) return {};
  Axes axes = long_axes(tensor);
  std::ranges::sort(axes, {}, &Axis::step);
  if (has_strides_of(axes, use)) return axes;
  if (use.stride == OperandUse::kUnknown)
    refuse("the tensor is not contiguous in row-major order; pass a contiguous copy");
  std::vector<int64_t> steps;
  for (const Axis& axis : long_axes(tensor)) steps.push_back(axis.step);
  refuse("the tensor is not contiguous, and its strides ", tuple_text(steps),
         " are not those of the call, which steps by ", use.stride.value,
         use.batch_stride ? text(" and ", use.batch_stride.value) : "");
}

// Runs that are longer than the view's would touch what belongs to another.
void require_last_item(const Axes& axes, uint64_t items) {
  if (items == 0) return;
  uint64_t rest = items - 1;
  for (auto axis = axes.rbegin(); axis != axes.rend() && axis->step > 0; ++axis)
    rest -= std::min<uint64_t>(rest / axis->step, axis->length - 1) * axis->step;
  if (rest != 0) refuse("the call would reach into the gaps between the items of this view");
}

Memory borrow_bytes(PyObject* object, Borrower& borrower, MemoryUse use) {
  const std::optional<Memory> memory = kFrameworks.borrow_tensor(object, use, borrower);
  return memory ? *memory : borrower.address_or_buffer(object, use);
}

// Its owner may use it on any stream, so each call borrows it anew.
class KeptTensor : public Keepsake {
 public:
  KeptTensor(PyObject* object, void* address, MemoryUse use)
      : object_(Ref::share(object)), address_(address), use_(use) {}

  void lend(Borrower& borrower) override {
    if (borrow_bytes(object_.get(), borrower, use_).address != address_)
      refuse("a tensor that it was given has moved to other memory; set that again");
  }

 private:
  Ref object_;
  void* address_;
  MemoryUse use_;
};

}  // namespace

Element element_for(std::span<const KeyedElement> table, Extent key) {
  for (const KeyedElement& each : table) {
    if (Extent::with_sign(each.key) == key) return each.element;
  }
  return {TypeCode::Opaque, 0};
}

Element complex_like(Element real, const Element& other) {
  const bool is_widened = other.code == TypeCode::Complex && real.code == TypeCode::Float;
  return is_widened ? Element{TypeCode::Complex, 2 * real.lane_bits} : real;
}

TensorOperand::TensorOperand(PyObject* object, Borrower& borrower, const OperandUse& use,
                             const Count& count)
    : TensorOperand(object, borrower, use) {
  if (items_) require(count);
}

TensorOperand::TensorOperand(PyObject* object, Borrower& borrower, const OperandUse& use)
    : element_(use.element),
      use_{.place = use.on_device ? Place::Device : Place::Host,
           .rows = Rows::Pitched,
           .is_sized = true,
           .is_written = use.is_written,
           .is_strict = true} {
  if (object == Py_None) {
    if (!use.is_optional) items_ = 0;
    return;
  }
  if (PyLong_CheckExact(object) || is_cell(object)) {
    refuse_handle(object, "a tensor or an address");
    address_ = reinterpret_cast<void*>(to_cell(object, kWidthOf<uintptr_t>));
    return;
  }
  Memory memory{};
  if (std::optional<ForeignTensor> tensor = find_tensor(object, request_for(use_, borrower))) {
    if (is_typed(use.element)) require_element(*tensor, use.element, !use.is_table);
    axes_ = require_layout(*tensor, use);
    own_item_size_ = tensor->element.bits() / 8;
    memory = borrow(object, *tensor, use_, borrower);
    if (is_typed(use.element)) require_alignment(memory, use.element);
  } else if (!is_typed(use.element) && has_length(object) && gives_buffer(object)) {
    memory = borrow_bytes(object, borrower, use_);
  } else {
    fail_type("a tensor, an address or None", object);
  }
  if (const size_t size = use.element.bits() / 8; size != 0) items_ = memory.room / size;
  owner_ = object;
  address_ = memory.address;
}

void TensorOperand::require(const Count& count) const {
  count.require_at_most(items_.value_or(0), is_typed(element_) ? "element" : "byte");
  if (axes_.empty() || own_item_size_ == 0) return;
  const Extent bytes{count.value() * (element_.bits() / 8)};
  require_last_item(axes_, (bytes / Extent{own_item_size_}).value);
}

std::shared_ptr<Keepsake> TensorOperand::keepsake() const {
  if (owner_ == nullptr) return nullptr;
  return std::make_shared<KeptTensor>(owner_, address_, MemoryUse{.place = use_.place});
}

ScalarOperand::ScalarOperand(PyObject* object, Borrower& borrower, const OperandUse& use)
    : given_(object), element_(use.element) {
  convert(object, borrower, use, Count({1}, "1"));
}

ScalarOperand::ScalarOperand(PyObject* object, Borrower& borrower, const OperandUse& use,
                             const Count& count)
    : given_(object), element_(use.element), length_(count.allocatable()) {
  convert(object, borrower, use, count);
}

ScalarOperand::~ScalarOperand() = default;

void ScalarOperand::convert(PyObject* object, Borrower& borrower, const OperandUse& use,
                            const Count& count) {
  const bool is_left_out = object == Py_None && use.is_optional;
  if (use.on_device) {
    if (!(is_left_out && !use.is_written) && !is_cell(object) && !is_tensor(object))
      fail_type("a tensor, since the pointer mode puts this on the device", object);
    address_ = tensor_.emplace(object, borrower, use, count).get().address;
    return;
  }
  if (!is_typed(element_) || dlpack::is_narrow_float(element_.code))
    fail(PyExc_TypeError, "the other arguments give it no type that a Python number can have");
  const size_t size = element_.bits() / 8;
  std::byte* place = numbers_.allocate(size * count.value());
  address_ = place;
  if (is_left_out) return;
  if (!PyFloat_Check(object) && !PyLong_Check(object) && !PyComplex_Check(object) &&
      !gives_buffer(object) && is_tensor(object))
    fail_type("a number, since the pointer mode puts this on the host", object);
  if (!length_) return pack_number(object, {element_}, place);
  const Items items(object);
  count.require_exactly(items.size());
  items.for_each(
      [&](size_t index, PyObject* item) { pack_number(item, {element_}, place + index * size); });
}

Ref ScalarOperand::python() const {
  if (tensor_) return Ref::share(given_);
  const auto number = [&](size_t index) {
    return unpack_number(element_,
                         static_cast<const std::byte*>(address_) + index * element_.bits() / 8);
  };
  return length_ ? make_list(*length_, number) : number(0);
}

KeptValue::KeptValue(PyObject* object, const ValueTable& table, uint64_t key, Borrower& borrower) {
  const ValueType& type = table.at(key);
  if (type.shape != ValueType::Shape::Scalar || type.codec.kind != Codec::Kind::Address) {
    value_.emplace(object, table, key);
    return;
  }
  tensor_.emplace(
      object, borrower,
      OperandUse{.element = {TypeCode::Opaque, 8}, .on_device = true, .is_written = type.written});
  value_.emplace(make_int(tensor_->get().address).get(), table, key);
}

}  // namespace bindings
