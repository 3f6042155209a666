#include "cuda/wrappers.hpp"

#include "cuda/driver.hpp"
#include "cuda/tensors/borrowing.hpp"
#include "cuda/tensors/streams.hpp"
#include "python/text.hpp"

namespace bindings {
namespace {

std::optional<Memory> borrow_tensor(PyObject* object, MemoryUse use, Borrower& borrower) {
  if (object == Py_None || is_number(object) ||
      (use.place != Place::Device && gives_buffer(object))) {
    return std::nullopt;
  }
  std::optional<ForeignTensor> tensor = find_tensor(object, request_for(use, borrower));
  if (!tensor && gives_buffer(object)) {
    // Only pinned or managed memory will do on the device.
    const auto [address, room] = borrower.address_or_buffer(object, use);
    return Memory{reinterpret_cast<void*>(seen_from_device(reinterpret_cast<uintptr_t>(address))),
                  room};
  }
  if (!tensor) return std::nullopt;
  if (use.is_code) fail_type("bytes or another buffer, and no tensor", object);
  return borrow(object, *tensor, use, borrower);
}

}  // namespace

const Frameworks kFrameworks{find_stream, borrow_tensor};

}  // namespace bindings
