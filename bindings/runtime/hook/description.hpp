// A library's functions and types as tables, by which a call's arguments can be read.
#pragma once

#include <cstdint>
#include <span>

#include "loader/interface.hpp"

namespace bindings::hook {

// A name is an offset into `Library::names`, which spares the module a relocation for each.
struct Type {
  // As `_c_values.py` numbers them. A choice is a `void*` to the type that an enum selects.
  enum class Kind : uint8_t {
    Void,
    Bool,
    Signed,
    Unsigned,
    Float,
    Char,
    Enum,
    Handle,
    Pointer,
    Array,
    Struct,
    Union,
    Choice
  };

  Kind kind;
  uint32_t name;
  uint32_t size;
  uint32_t target;
  uint32_t first;  // Its members, or the length of an array.
  uint32_t count;
};

// A parameter, a field, an enumerator or a choice.
struct Member {
  // A field's offset, an enumerator's or a choice's value, or what a parameter's length
  // has beyond its counter's.
  int64_t value;
  uint32_t name;
  uint32_t type;
  int16_t counter;  // The sibling that holds its length or selects its type, if not negative.
  bool is_read;     // These two are of the host memory that it points at.
  bool is_written;
  uint8_t first_bit;
  uint8_t bits;
};

struct Function {
  enum class Returns : uint8_t { Status, Count, Value };

  uint32_t name;
  uint32_t result;
  uint32_t first;
  uint32_t count;
  Returns returns;
  int32_t denial;  // The status that means "no", and is no failure.
  // These are negative where there is none.
  int16_t made;      // The parameter that gives a new resource,
  int16_t ended;     // and the one that names a resource to destroy.
  int16_t log_size;  // The functions that give the log of its first parameter.
  int16_t log;
  bool is_inline;  // The header defines it.
};

struct Library {
  Hook hook{};  // First, so that it leads back here.
  const char* name;
  const char* names;
  std::span<const Type> types;
  std::span<const Member> members;
  std::span<const Function> functions;
  std::span<void* const> thunks;
  uint32_t status;  // The type of its statuses.
  std::span<const int32_t> successes;
  int32_t sentinel;  // The status at which callers look for a Python exception.
  int32_t invalid;   // The status that refuses an argument.
  int32_t describe;  // The function that gives a status's text, or -1.
  bool needs_gpu;
  bool uses_driver;
  Loader* loader = nullptr;  // Null until it is imported.

  [[nodiscard]] const char* text(uint32_t offset) const { return names + offset; }
  template <typename Owner>
  [[nodiscard]] std::span<const Member> members_of(const Owner& owner) const {
    return members.subspan(owner.first, owner.count);
  }
};

// One call on its way to a library.
struct Invocation {
  Library& library;
  size_t index;
  void* const* arguments;  // The address of each.
  void* result;
  void (*invoke)(void* function, void* const* arguments, void* result);

  [[nodiscard]] const Function& function() const { return library.functions[index]; }
  [[nodiscard]] std::span<const Member> parameters() const {
    return library.members_of(function());
  }
};

}  // namespace bindings::hook
