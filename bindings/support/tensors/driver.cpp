#include "tensors/driver.hpp"

#include <dlfcn.h>

#include "core/lazy.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"

namespace bindings {
namespace {

// From the driver's binary interface, so that a package of another library needs no cuda.h.
constexpr int kInvalidValue = 1;
constexpr int kNotInitialized = 3;
constexpr int kNoContext = 201;
constexpr int kContextIsDestroyed = 709;
constexpr unsigned kNonBlocking = 1;
constexpr int kMemoryType = 2;
constexpr int kDevicePointer = 3;
constexpr unsigned kHostMemory = 1;

template <typename... Values>
auto* function(const char* symbol) {
  static Lazy<void*> lazy;
  void* library = lazy.get([] {
    void* handle = dlopen("libcuda.so.1", RTLD_NOW);
    if (handle == nullptr) fail(PyExc_RuntimeError, text("cannot load the driver: ", dlerror()));
    return handle;
  });
  void* address = dlsym(library, symbol);
  if (address == nullptr) fail(PyExc_RuntimeError, text("the driver has no ", symbol));
  return reinterpret_cast<int (*)(Values...)>(address);
}

template <typename... Values>
int call(const char* symbol, Values... values) {
  auto* found = function<Values...>(symbol);
  const ReleasedGil released;
  return found(values...);
}

template <typename Value>
Value pointer_attribute(int attribute, uintptr_t address) {
  Value value{};
  const int status = call("cuPointerGetAttribute", static_cast<void*>(&value), attribute, address);
  if (status == kInvalidValue) {
    refuse("the tensor is in pageable host memory; move it to the device, or pin it");
  }
  require_success(status);
  return value;
}

}  // namespace

std::string status_name(int status) {
  const char* name = nullptr;
  const bool is_known = call("cuGetErrorName", status, &name) == 0;
  return is_known && name != nullptr ? name : text("status ", status);
}

void require_success(int status) {
  if (status == 0) return;
  if (status == kNotInitialized || status == kNoContext || status == kContextIsDestroyed) {
    fail(PyExc_RuntimeError,
         "this thread has no current CUDA context; make one current first, as with "
         "runtime.cudaSetDevice or driver.cuCtxSetCurrent");
  }
  fail(PyExc_RuntimeError, "the driver failed with " + status_name(status));
}

IdleStream::IdleStream() : destroy_(function<void*>("cuStreamDestroy_v2")) {
  require_success(call("cuStreamCreate", &stream_, kNonBlocking));
}

IdleStream::~IdleStream() {
  const SavedError saved;
  const ReleasedGil released;
  destroy_(stream_);
}

Ref IdleStream::handle() const { return make_int(stream_); }

uintptr_t seen_from_device(uintptr_t address) {
  if (pointer_attribute<unsigned>(kMemoryType, address) != kHostMemory) return address;
  return pointer_attribute<uintptr_t>(kDevicePointer, address);
}

}  // namespace bindings
