// Converts handles and enums for a module that may check their classes.
#pragma once

#include <optional>

#include "values/cells.hpp"
#include "values/count.hpp"

namespace bindings {

// What a role gives C where it need not know the pointer's type.
struct AnyPointer {
  const void* address = nullptr;

  template <typename Target>
  operator Target*() const {
    return reinterpret_cast<Target*>(const_cast<void*>(address));
  }
};

// Whether the bytes that a call touches have gaps, for which a tensor may have gaps too.
enum class Rows : bool { Dense, Pitched };

struct MemoryUse {
  bool is_on_device = false;  // Otherwise a buffer comes first, and the host's address will do.
  bool is_sized = false;
  Rows rows = Rows::Dense;
};

struct ForeignMemory {
  uintptr_t address;
  size_t room;
};

// Reads other libraries' objects, and gives nothing for the rest. Only a module that checks its
// arguments has one.
struct Frameworks {
  std::optional<uintptr_t> (*find_stream)(PyObject* object);
  std::optional<ForeignMemory> (*find_memory)(PyObject* object, MemoryUse use);
};
using Checks = const Frameworks*;

// With `checks`, a handle or an enum member of another class is refused, and a stream or a tensor
// may stand for a class that holds such.
uint64_t to_handle(PyObject* object, const Class& info, Checks checks);
uint64_t to_handle(PyObject* object, const Class& info, Checks checks, const Class& other);
// A tensor must have `size` bytes.
uint64_t to_handle(PyObject* object, const Class& info, Checks checks, const Count& size,
                   Rows rows);

// With `checks`, a float is refused, and so is a handle such as a stream.
uint64_t to_number(PyObject* object, Width width, Checks checks);
void refuse_handle(PyObject* object, const char* wanted);

uint64_t to_member(PyObject* object, const Enumeration& info, size_t size, Checks checks);

// Refuses an object of the wrong class for a cell or an enum, which another role converts.
struct ClassCheck {
  ClassCheck(PyObject* object, const Codec& codec, Checks checks);
};

}  // namespace bindings
