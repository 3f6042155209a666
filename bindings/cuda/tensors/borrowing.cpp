#include "cuda/tensors/borrowing.hpp"

#include "cuda/driver.hpp"
#include "python/text.hpp"

namespace bindings {
namespace {

using dlpack::TypeCode;

// A vector takes a tensor of its lanes, and a pair of floats is a complex number.
bool suits(const Element& given, const Element& wanted, bool has_sign) {
  if (given.code == TypeCode::Complex && wanted.code == TypeCode::Float)
    return wanted.lanes % 2 == 0 && given.lane_bits == 2 * wanted.lane_bits;
  const bool are_integers = given.code <= TypeCode::UInt && wanted.code <= TypeCode::UInt;
  return given.lane_bits == wanted.lane_bits &&
         (given.code == wanted.code || (are_integers && !has_sign));
}

Ref capsule_for(Export exported) {
  auto owned = std::make_unique<Export>(std::move(exported));
  Ref capsule = Ref::own(PyCapsule_New(owned.get(), nullptr, [](PyObject* self) {
    delete static_cast<Export*>(PyCapsule_GetPointer(self, nullptr));
  }));
  std::ignore = owned.release();
  return capsule;
}

}  // namespace

TensorRequest request_for(MemoryUse use, const Borrower& borrower) {
  TensorRequest request{.needs_flags = use.is_written, .is_for_device = use.place == Place::Device};
  if (borrower.work >= Work::DefaultStream) request.stream = borrower.stream;
  return request;
}

void require_element(const ForeignTensor& tensor, const Element& wanted, bool has_sign) {
  if (suits(tensor.element, wanted, has_sign)) return;
  fail(PyExc_TypeError, text("expected a tensor of ", describe({wanted.code, wanted.lane_bits}),
                             ", got one of ", describe(tensor.element)));
}

// The GPU would fault, and that costs the context.
void require_alignment(const Memory& memory, const Element& element) {
  const size_t size = element.bits() / 8;
  const size_t alignment = std::min<size_t>(size & -size, 16);
  if (memory.room != 0 && reinterpret_cast<uintptr_t>(memory.address) % alignment != 0)
    refuse("the tensor's address is no multiple of ", alignment, ", which its type needs");
}

Memory borrow(PyObject* object, ForeignTensor& tensor, MemoryUse use, Borrower& borrower) {
  // Without a size, a call only names the memory, and its layout is of no concern.
  const size_t room = use.is_sized ? tensor.room(use.rows) : tensor.span();
  if (use.is_written && tensor.is_read_only)
    refuse("expected a writable tensor, got a read-only one");
  if (use.place == Place::Host && !tensor.is_seen_from_host())
    refuse("expected host memory, got a tensor on the device");
  const uintptr_t address = use.place == Place::Device ? tensor.device_address() : tensor.address;
  if (use.is_sized) refuse_lazy_view(object, tensor.element);

  const bool is_on_host = tensor.place == ForeignTensor::Place::Host;
  if (!is_on_host && borrower.first_tensor == 0) borrower.first_tensor = address;
  // A library that works on the default stream may be a mere bystander of another's capture.
  if (borrower.work == Work::InferredStream && borrower.stream <= kLegacyStream)
    borrower.stream = std::max(borrower.stream, tensor.stream);

  const Memory memory{reinterpret_cast<void*>(address), room};
  const bool is_brief = is_on_host ? !borrower.outlasts_call() : borrower.work == Work::InCall;
  if (!is_brief) borrower.add({Ref::share(object), memory, tensor.stream});
  if (tensor.exported) {
    borrower.add({.object = capsule_for(std::move(tensor.exported)),
                  .stream = tensor.stream,
                  .ends_with_call = is_brief});
  }
  return memory;
}

}  // namespace bindings
