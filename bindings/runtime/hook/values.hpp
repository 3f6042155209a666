// Copies a call's arguments into values that outlive it. None of this needs the GIL.
#pragma once

#include <string>
#include <vector>

#include "hook/description.hpp"

namespace bindings::hook {

struct Value {
  // `Words` is a union's content, and `More` stands for the rest of a long list.
  enum class Kind : uint8_t {
    Bool,
    Signed,
    Unsigned,
    Float,
    Handle,
    Text,
    List,
    Struct,
    Words,
    More
  };

  Kind kind = Kind::Unsigned;
  const char* name = "";  // Of the parameter or the field.
  const char* type = "";  // Of a handle.
  uint64_t bits = 0;
  std::string text{};  // For a number or a handle, its name, if it has one.
  std::vector<Value> items{};

  // The first handle of that type, in this value or below.
  [[nodiscard]] Value* find(std::string_view handle_type);
};

using Values = std::vector<Value>;

// What the library is given. Call it before the library does anything to that.
Values read_arguments(const Invocation& invocation);
// What the library has written, in a call that succeeded.
Values read_results(const Invocation& invocation);
Value read_value(const Library& library, uint32_t type, const void* place);
Value text_value(const char* name, std::string text);

// The integer of so many bytes at a place that is known to be good.
uint64_t load_bits(const void* place, size_t size);

}  // namespace bindings::hook
