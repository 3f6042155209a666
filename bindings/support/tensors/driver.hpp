// The few calls of the CUDA driver that reading a tensor takes. They work in any library's module.
#pragma once

#include "core/python.hpp"

namespace bindings {

// Cleaning up may run Python code, while an error is on its way out.
class SavedError : Pinned {
 public:
  SavedError() { PyErr_Fetch(&type_, &value_, &traceback_); }
  ~SavedError() { PyErr_Restore(type_, value_, traceback_); }

 private:
  PyObject* type_ = nullptr;
  PyObject* value_ = nullptr;
  PyObject* traceback_ = nullptr;
};

// A stream that a producer can hold up at no cost, since no work is ever on it.
class IdleStream : Pinned {
 public:
  IdleStream();
  ~IdleStream();
  [[nodiscard]] Ref handle() const;

 private:
  int (*destroy_)(void*);
  void* stream_ = nullptr;
};

std::string status_name(int status);
// Raises a RuntimeError for any status of the driver but success.
void require_success(int status);

// Where the device sees memory that may be the host's.
uintptr_t seen_from_device(uintptr_t address);

}  // namespace bindings
