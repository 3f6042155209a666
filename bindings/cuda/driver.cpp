#include "cuda/driver.hpp"

#include "cuda/holding/shared.hpp"
#include "cuda/log.hpp"
#include "cuda/wrappers.hpp"
#include "python/text.hpp"
#include "structs/struct.hpp"

namespace bindings {
namespace {

template <typename Value>
Value pointer_attribute(CUpointer_attribute attribute, uintptr_t address) {
  const OwnCalls own = driver::table.own_calls();
  Value value{};
  const CUresult status = call(driver::fn_cuPointerGetAttribute, &value, attribute, address);
  if (status == CUDA_ERROR_INVALID_VALUE) {
    refuse("the tensor is in pageable host memory; move it to the device, or pin it");
  }
  require_success(status);
  return value;
}

// It stays retained, as the runtime leaves it. Null on failure.
CUcontext primary_context(CUdevice device) {
  static std::array<std::atomic<bool>, 256> is_retained;
  CUcontext context = nullptr;
  if (attempt(driver::fn_cuDevicePrimaryCtxRetain, &context, device) != CUDA_SUCCESS)
    return nullptr;
  if (is_retained[device % is_retained.size()].exchange(true))
    attempt(driver::fn_cuDevicePrimaryCtxRelease, device);
  return context;
}

// Negative on failure.
CUdevice device_of(uintptr_t address) {
  CUdevice device = -1;
  attempt(driver::fn_cuPointerGetAttribute, &device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address);
  return device;
}

size_t channel_size(CUarray_format format) {
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_UNORM_INT16X1:
    case CU_AD_FORMAT_UNORM_INT16X2:
    case CU_AD_FORMAT_UNORM_INT16X4:
    case CU_AD_FORMAT_SNORM_INT16X1:
    case CU_AD_FORMAT_SNORM_INT16X2:
    case CU_AD_FORMAT_SNORM_INT16X4:
    case CU_AD_FORMAT_HALF: return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT: return 4;
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
    case CU_AD_FORMAT_UNORM_INT8X1:
    case CU_AD_FORMAT_UNORM_INT8X2:
    case CU_AD_FORMAT_UNORM_INT8X4:
    case CU_AD_FORMAT_SNORM_INT8X1:
    case CU_AD_FORMAT_SNORM_INT8X2:
    case CU_AD_FORMAT_SNORM_INT8X4: return 1;
    default: return 0;
  }
}

}  // namespace

int connect_driver_table() {
  return guarded(-1, [] {
    check(driver::table.connect());
    holding::join();
    join_driver_log();
    return 0;
  });
}

int connect_to_driver(PyObject* /*module*/) {
  return guarded(-1, [] {
    check(connect_driver_table());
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
  if (PyErr_Occurred() != nullptr) throw PythonError{};  // A fake GPU's.
  if (status == CUDA_ERROR_NOT_INITIALIZED || status == CUDA_ERROR_INVALID_CONTEXT ||
      status == CUDA_ERROR_CONTEXT_IS_DESTROYED) {
    fail(PyExc_RuntimeError,
         "this thread has no current CUDA context; make one current first, as with "
         "runtime.cudaSetDevice or driver.cuCtxSetCurrent");
  }
  fail(PyExc_RuntimeError, "the driver failed with " + status_name(status));
}

// A search that fails is slow, so it is not repeated.
void look_for_driver() {
  static std::atomic<bool> has_failed = false;
  if (has_driver() || has_failed) return;
  const SavedError saved;
  const OwnCalls own = driver::table.own_calls();
  driver::table.find_with_gil(driver::fn_cuInit.index);
  has_failed = !has_driver();
}

bool is_capturing(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return stream != CU_STREAM_LEGACY &&
         attempt(driver::fn_cuStreamIsCapturing, stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void adopt_context(uintptr_t address) {
  CUcontext current = nullptr;
  if (attempt(driver::fn_cuCtxGetCurrent, &current) != CUDA_SUCCESS || current != nullptr) return;
  if (const CUdevice device = device_of(address); device >= 0)
    attempt(driver::fn_cuCtxSetCurrent, primary_context(device));
}

CUcontext other_context(uintptr_t address) {
  int count = 0;
  attempt(driver::fn_cuDeviceGetCount, &count);
  CUdevice current = -1;
  if (count <= 1 || attempt(driver::fn_cuCtxGetDevice, &current) != CUDA_SUCCESS) return nullptr;
  const CUdevice device = device_of(address);
  return device < 0 || device == current ? nullptr : primary_context(device);
}

IdleStream::~IdleStream() {
  const SavedError saved;
  const ReleasedGil released;
  attempt(driver::fn_cuStreamDestroy, stream_);
}

void IdleStream::synchronize() const {
  const ReleasedGil released;
  const RelaxedCapture relaxed;
  attempt(driver::fn_cuStreamSynchronize, stream_);
}

Extent element_size_of(uintptr_t array) {
  if (array == 0) return {1};
  look_for_driver();
  CUDA_ARRAY3D_DESCRIPTOR descriptor{};
  const ReleasedGil released;
  attempt(driver::fn_cuArray3DGetDescriptor, &descriptor, reinterpret_cast<CUarray>(array));
  return {std::max<size_t>(channel_size(descriptor.Format) * descriptor.NumChannels, 1)};
}

bool is_seen_from_host(uintptr_t address) {
  unsigned type = 0;
  unsigned is_managed = 0;
  look_for_driver();
  const ReleasedGil released;
  attempt(driver::fn_cuPointerGetAttribute, &type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address);
  if (type != CU_MEMORYTYPE_DEVICE) return true;
  attempt(driver::fn_cuPointerGetAttribute, &is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address);
  return is_managed != 0;
}

uintptr_t seen_from_device(uintptr_t address) {
  const auto type = pointer_attribute<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address);
  if (type != CU_MEMORYTYPE_HOST) return address;
  return pointer_attribute<uintptr_t>(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address);
}

}  // namespace bindings
