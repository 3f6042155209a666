// What the code in this folder needs of the driver, beside its function table.
#pragma once

#include "driver/api.hpp"

namespace bindings {

// What a hand-written module over the driver does when it is imported.
int connect_to_driver(PyObject* module);

std::string status_name(CUresult status);
// Raises a RuntimeError for any status of the driver but success.
void require_success(CUresult status);

// A stream that a producer can hold up at no cost, since no work is ever on it.
class IdleStream : Pinned {
 public:
  IdleStream() {
    require_success(call(driver::fn_cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING));
  }
  ~IdleStream();
  [[nodiscard]] Ref handle() const { return make_int(stream_); }

 private:
  decltype(driver::fn_cuStreamDestroy.resolve()) destroy_ = driver::fn_cuStreamDestroy.resolve();
  CUstream stream_ = nullptr;
};

// Where the device sees memory that may be the host's.
uintptr_t seen_from_device(uintptr_t address);

}  // namespace bindings
