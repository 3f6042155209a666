#include "cuda/driver.hpp"

#include "cuda/wrappers.hpp"
#include "python/text.hpp"
#include "structs/struct.hpp"

namespace bindings {
namespace {

template <typename Value>
Value pointer_attribute(CUpointer_attribute attribute, uintptr_t address) {
  Value value{};
  const CUresult status = call(driver::fn_cuPointerGetAttribute, &value, attribute, address);
  if (status == CUDA_ERROR_INVALID_VALUE) {
    refuse("the tensor is in pageable host memory; move it to the device, or pin it");
  }
  require_success(status);
  return value;
}

}  // namespace

int connect_driver_table() { return driver::table.connect(); }

int connect_to_driver(PyObject* /*module*/) {
  return guarded(-1, [] {
    check(driver::table.connect());
    Ref::own(PyImport_ImportModule(BINDINGS_PACKAGE ".driver"));
    join_package();
    return 0;
  });
}

std::string status_name(CUresult status) {
  const char* name = status_text(driver::fn_cuGetErrorName, status);
  return name != nullptr ? name : text("status ", static_cast<int>(status));
}

void require_success(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  if (status == CUDA_ERROR_NOT_INITIALIZED || status == CUDA_ERROR_INVALID_CONTEXT ||
      status == CUDA_ERROR_CONTEXT_IS_DESTROYED) {
    fail(PyExc_RuntimeError,
         "this thread has no current CUDA context; make one current first, as with "
         "runtime.cudaSetDevice or driver.cuCtxSetCurrent");
  }
  fail(PyExc_RuntimeError, "the driver failed with " + status_name(status));
}

IdleStream::~IdleStream() {
  const SavedError saved;
  const ReleasedGil released;
  destroy_(stream_);
}

uintptr_t seen_from_device(uintptr_t address) {
  const auto type = pointer_attribute<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address);
  if (type != CU_MEMORYTYPE_HOST) return address;
  return pointer_attribute<uintptr_t>(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address);
}

}  // namespace bindings
