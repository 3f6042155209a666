// What a parameter or a field is to the library. docs/rules.md describes each role.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace bindgen {

enum class Role {
  Number,
  Bits,
  Enum,
  Handle,
  Struct,
  Callback,
  Address,
  Text,
  StructPointer,
  Reference,
  ByValue,
  Array,
  Batch,
  KernelArguments,
  UserData,
  TypedValue,
  OptionValues,
  OutputBuffer,
  Undecided,
  InOut,
  Result,
  Request,
  TextResult,
  ArrayResult,
  LentArray,
  TypedResult,
  TypedResults,
  UnionResult,
  ValueSize,
  Constant,
};

// Where the value comes from.
enum class Supplier { Caller, Binding };

struct RoleInfo {
  std::string_view name;
  Supplier supplier;
  std::string_view keys = {};  // Those that a rule with this role may have, each before a space.
};

inline constexpr auto kRoles = std::to_array<RoleInfo>({
    {"number", Supplier::Caller},
    {"bits", Supplier::Caller},
    {"enum", Supplier::Caller},
    {"handle", Supplier::Caller, "count pitched place access "},
    {"struct", Supplier::Caller, "count pointer "},
    {"callback", Supplier::Caller, "lifetime owner until keeper holds_gil "},
    {"address", Supplier::Caller,
     "count optional pitched is_copied terminated place access lifetime owner until if_option "},
    {"text", Supplier::Caller, "accepts_address optional "},
    {"struct_pointer", Supplier::Caller, "count element "},
    {"reference", Supplier::Caller, "element "},
    {"by_value", Supplier::Caller, "element "},
    {"array", Supplier::Caller,
     "count size_function element optional never_null accepts_address item_sizes place access "},
    {"batch", Supplier::Caller, "count takes returned "},
    {"kernel_arguments", Supplier::Caller},
    {"user_data", Supplier::Caller},
    {"typed_value", Supplier::Caller},
    {"option_values", Supplier::Caller, "lifetime owner until "},
    {"output_buffer", Supplier::Caller, "size_function holds "},
    {"undecided", Supplier::Caller},
    {"in_out", Supplier::Caller, "element initial "},
    {"result", Supplier::Binding, "count element diagnostic takes optional "},
    {"request", Supplier::Binding, "element takes gives optional "},
    {"text_result", Supplier::Binding, "count size_function holds "},
    {"array_result", Supplier::Binding, "count size_function element "},
    {"lent_array", Supplier::Binding, "count "},
    {"typed_result", Supplier::Binding, "count "},
    {"typed_results", Supplier::Binding, "count "},
    {"union_result", Supplier::Binding},
    {"value_size", Supplier::Binding},
    {"constant", Supplier::Binding, "value "},
});
static_assert(kRoles.size() == static_cast<size_t>(Role::Constant) + 1);

constexpr const RoleInfo& info_of(Role role) { return kRoles.at(static_cast<size_t>(role)); }
constexpr std::string_view name_of(Role role) { return info_of(role).name; }

enum class FieldRole {
  Value,
  Address,
  Bytes,
  HexBytes,
  Text,
  TextPointer,
  Array,
  List,
  FilledList,
  LentList,
  KernelArguments,
  Hidden,
};

inline constexpr auto kFieldRoleNames = std::to_array<std::string_view>(
    {"value", "address", "bytes", "hex_bytes", "text", "text_pointer", "array", "list",
     "filled_list", "lent_list", "kernel_arguments", "hidden"});
static_assert(kFieldRoleNames.size() == static_cast<size_t>(FieldRole::Hidden) + 1);

constexpr std::string_view name_of(FieldRole role) {
  return kFieldRoleNames.at(static_cast<size_t>(role));
}

}  // namespace bindgen
