#include "cuda/tensors/borrowing.hpp"

#include "cuda/driver.hpp"
#include "python/text.hpp"

namespace bindings {
namespace {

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
