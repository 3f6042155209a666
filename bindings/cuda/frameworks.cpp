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
    KeptAddress kept = keep_address(object);
    const uintptr_t address = seen_from_device(reinterpret_cast<uintptr_t>(kept.address));
    borrower.buffer(object, *view_kept_by(kept.keeper.get()), use);
    borrower.add({.object = std::move(kept.keeper), .ends_with_call = true});
    return Memory{reinterpret_cast<void*>(address), kept.size};
  }
  if (!tensor) return std::nullopt;
  if (use.is_code) fail_type("bytes or another buffer, and no tensor", object);
  return borrow(object, *tensor, use, borrower);
}

}  // namespace

const Frameworks kFrameworks{find_stream, borrow_tensor};

}  // namespace bindings
