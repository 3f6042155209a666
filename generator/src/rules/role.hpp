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
  Tensor,
  Scalar,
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

// Whether the caller gives the value, gets it back, or never sees it.
enum class Direction { In, InOut, Out, Hidden };

constexpr bool is_given(Direction direction) { return direction <= Direction::InOut; }

// A role is a short name for a direction and a shape. Place, extent and lifetime are a rule's keys.
struct RoleInfo {
  std::string_view name;
  Direction direction;
  std::string_view keys = {};  // Those that a rule with this role may have, each before a space.
};

inline constexpr auto kRoles = std::to_array<RoleInfo>({
    {"number", Direction::In},
    {"bits", Direction::In},
    {"enum", Direction::In},
    {"handle", Direction::In, "count pitched place access "},
    {"struct", Direction::In, "count pointer "},
    {"callback", Direction::In, "lifetime owner until keeper holds_gil "},
    {"address", Direction::In,
     "count optional pitched is_copied terminated place access lifetime owner until if_option "},
    {"text", Direction::In, "accepts_address optional "},
    {"struct_pointer", Direction::In, "count element "},
    {"reference", Direction::In, "element "},
    {"by_value", Direction::In, "element "},
    {"array", Direction::In,
     "count size_function element optional never_null accepts_address item_sizes place access "},
    {"batch", Direction::InOut, "count takes returned "},
    {"kernel_arguments", Direction::In},
    {"user_data", Direction::In},
    {"typed_value", Direction::In, "lifetime owner until "},
    {"option_values", Direction::InOut, "lifetime owner until "},
    {"output_buffer", Direction::InOut, "size_function holds "},
    {"undecided", Direction::In},
    {"tensor", Direction::In,
     "count element typed_by type_enum stride batch_stride on_device optional access lifetime "
     "owner until slot "},
    {"scalar", Direction::In,
     "count element typed_by type_enum complex_with on_device optional access lifetime owner "
     "until "},
    {"in_out", Direction::InOut, "element initial "},
    {"result", Direction::Out, "count element diagnostic takes optional "},
    {"request", Direction::Out, "element takes gives optional "},
    {"text_result", Direction::Out, "count size_function holds "},
    {"array_result", Direction::Out, "count size_function element filled "},
    {"lent_array", Direction::Out, "count "},
    {"typed_result", Direction::Out, "count "},
    {"typed_results", Direction::Out, "count "},
    {"union_result", Direction::Out},
    {"value_size", Direction::Hidden},
    {"constant", Direction::Hidden, "value "},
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
