// What the code in this folder needs of the driver, beside its function table.
#pragma once

#include "driver/api.hpp"

namespace bindings {

// What a hand-written module over the driver does when it is imported.
int connect_to_driver(PyObject* module);

std::string status_name(CUresult status);
// Raises a RuntimeError for any status of the driver but success.
void require_success(CUresult status);

// Loads the driver for `attempt`, if there is one. It raises nothing.
void look_for_driver();
inline bool has_driver() { return driver::table.is_filled(); }

// A call that the program did not ask for. It needs no GIL, and the driver may lack the function.
template <typename Function, typename... Values>
CUresult attempt(Function entry, Values... values) {
  const OwnCalls own = entry.own_calls();
  auto* function = entry.peek();
  return function != nullptr ? function(values...) : CUDA_ERROR_NOT_SUPPORTED;
}

bool is_capturing(CUstream stream);

// Without this, asking about an event would spoil any capture in the process.
class RelaxedCapture : Pinned {
 public:
  RelaxedCapture() { attempt(driver::fn_cuThreadExchangeStreamCaptureMode, &mode_); }
  ~RelaxedCapture() { attempt(driver::fn_cuThreadExchangeStreamCaptureMode, &mode_); }

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

// Makes a context current for a while. Null leaves things as they are.
class PushedContext : Pinned {
 public:
  explicit PushedContext(CUcontext context)
      : is_pushed_(context != nullptr &&
                   attempt(driver::fn_cuCtxPushCurrent, context) == CUDA_SUCCESS) {}
  ~PushedContext() {
    if (CUcontext popped = nullptr; is_pushed_) attempt(driver::fn_cuCtxPopCurrent, &popped);
  }

 private:
  bool is_pushed_;
};

// Gives a thread that has no context that of the memory's device. It needs no GIL.
void adopt_context(uintptr_t address);
// The primary context of the memory's device, unless that device is the current one. Likewise.
CUcontext other_context(uintptr_t address);

// A stream that a producer can hold up at no cost, since no work is ever on it.
class IdleStream : Pinned {
 public:
  IdleStream() {
    const OwnCalls own = driver::table.own_calls();
    require_success(call(driver::fn_cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING));
  }
  ~IdleStream();
  [[nodiscard]] Ref handle() const { return make_int(stream_); }
  void synchronize() const;

 private:
  CUstream stream_ = nullptr;
};

// Where the device sees memory that may be the host's.
uintptr_t seen_from_device(uintptr_t address);
bool is_seen_from_host(uintptr_t address);

}  // namespace bindings
