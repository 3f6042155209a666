// Converts handles and enums for a module that may check their classes.
#pragma once

#include "roles/borrowing.hpp"
#include "values/cells.hpp"

namespace bindings {

// What a role gives C where it need not know the pointer's type.
struct AnyPointer {
  const void* address = nullptr;

  template <typename Target>
  operator Target*() const {
    return reinterpret_cast<Target*>(const_cast<void*>(address));
  }
};

// With `checks`, a handle or an enum member of another class is refused, and another library's
// stream may stand for a stream.
uint64_t to_handle(PyObject* object, const Class& info, Checks checks);
uint64_t to_handle(PyObject* object, const Class& info, Checks checks, const Class& other);
// For a class that holds device memory, which with `checks` may be a tensor. Nothing for others.
std::optional<Memory> borrow_for_handle(PyObject* object, const Class& info, Borrower& borrower,
                                        MemoryUse use);
// That memory must have `size` bytes.
uint64_t to_handle(PyObject* object, const Class& info, Checks checks, Borrower& borrower,
                   MemoryUse use, const Count& size = Count({}, ""));

// With `checks`, a float is refused, and so is a handle such as a stream.
uint64_t to_number(PyObject* object, Width width, Checks checks);
void refuse_handle(PyObject* object, const char* wanted);

uint64_t to_member(PyObject* object, const Enumeration& info, size_t size, Checks checks);

// Refuses an object of the wrong class for a cell or an enum, which another role converts.
struct ClassCheck {
  ClassCheck(PyObject* object, const Codec& codec, Checks checks);
};

}  // namespace bindings
