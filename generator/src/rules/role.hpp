// What a parameter or a field is to Python. Each role is one planner case, one template macro
// and one type of the support library. docs/rules.md describes them.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace bindgen {

enum class Role {
  // Passed by value.
  Number,
  Bits,
  Enum,
  Handle,
  Struct,
  Callback,
  // Pointers that the caller supplies.
  Address,
  Text,
  StructPointer,
  Reference,
  ByValue,
  Array,
  KernelArguments,
  UserData,
  TypedValue,
  OptionValues,
  OutputBuffer,
  Undecided,
  // Both an argument and a result.
  InOut,
  // Results.
  Result,
  TextResult,
  ArrayResult,
  LentArray,
  TypedResult,
  TypedResults,
  // Hidden from Python.
  ValueSize,
};

inline constexpr auto kRoleNames = std::to_array<std::string_view>(
    {"number",           "bits",         "enum",        "handle",
     "struct",           "callback",     "address",     "text",
     "struct_pointer",   "reference",    "by_value",    "array",
     "kernel_arguments", "user_data",    "typed_value", "option_values",
     "output_buffer",    "undecided",    "in_out",      "result",
     "text_result",      "array_result", "lent_array",  "typed_result",
     "typed_results",    "value_size"});
static_assert(kRoleNames.size() == static_cast<size_t>(Role::ValueSize) + 1);

constexpr std::string_view name_of(Role role) { return kRoleNames.at(static_cast<size_t>(role)); }
constexpr bool is_argument(Role role) { return role <= Role::InOut; }
constexpr bool is_result(Role role) { return role >= Role::InOut && role < Role::ValueSize; }

enum class FieldRole {
  Value,
  Address,
  Bytes,
  HexBytes,
  Text,
  Array,
  List,
  LentList,
  KernelArguments,
  Hidden,
};

inline constexpr auto kFieldRoleNames =
    std::to_array<std::string_view>({"value", "address", "bytes", "hex_bytes", "text", "array",
                                     "list", "lent_list", "kernel_arguments", "hidden"});
static_assert(kFieldRoleNames.size() == static_cast<size_t>(FieldRole::Hidden) + 1);

constexpr std::string_view name_of(FieldRole role) {
  return kFieldRoleNames.at(static_cast<size_t>(role));
}

}  // namespace bindgen
