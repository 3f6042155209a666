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

// What the library finds in the parameter, or behind it.
enum class Shape {
  Value,    // No pointer is followed.
  One,      // One item on the host.
  Many,     // A counted run of such items.
  Text,     // Characters.
  Memory,   // Bytes that the bindings do not look at.
  Operand,  // Numbers of one type, on the host or on the device.
  Typed,    // A value whose type an attribute selects.
  Callback
};

// A role is a short name for a direction and a shape. Place, extent and lifetime are a rule's keys.
struct RoleInfo {
  std::string_view name;
  Direction direction;
  Shape shape;
  std::string_view keys = {};  // Those that a rule with this role may have, each before a space.

  [[nodiscard]] constexpr bool is_given() const { return direction <= Direction::InOut; }
};

inline constexpr auto kRoles = std::to_array<RoleInfo>({
    {"number", Direction::In, Shape::Value},
    {"bits", Direction::In, Shape::Value},
    {"enum", Direction::In, Shape::Value},
    {"handle", Direction::In, Shape::Value, "count pitched place access "},
    {"struct", Direction::In, Shape::One, "count pointer "},
    {"callback", Direction::In, Shape::Callback, "lifetime owner until keeper holds_gil "},
    {"address", Direction::In, Shape::Memory,
     "count optional pitched is_copied terminated place access lifetime owner until if_option "},
    {"text", Direction::In, Shape::Text, "accepts_address optional "},
    {"struct_pointer", Direction::In, Shape::One, "count element "},
    {"reference", Direction::In, Shape::One, "element "},
    {"by_value", Direction::In, Shape::One, "element "},
    {"array", Direction::In, Shape::Many,
     "count size_function element optional never_null accepts_address item_sizes place access "},
    {"batch", Direction::InOut, Shape::Many, "count takes returned "},
    {"kernel_arguments", Direction::In, Shape::Memory},
    {"user_data", Direction::In, Shape::Callback},
    {"typed_value", Direction::In, Shape::Typed, "lifetime owner until "},
    {"option_values", Direction::InOut, Shape::Typed, "lifetime owner until "},
    {"output_buffer", Direction::InOut, Shape::Memory, "size_function holds "},
    {"undecided", Direction::In, Shape::Memory},
    {"tensor", Direction::In, Shape::Operand,
     "count element typed_by type_enum stride on_device optional access lifetime owner until "
     "slot "},
    {"scalar", Direction::In, Shape::Operand,
     "count element typed_by type_enum complex_with on_device optional access lifetime owner "
     "until "},
    {"in_out", Direction::InOut, Shape::One, "element initial "},
    {"result", Direction::Out, Shape::One, "count element diagnostic takes optional "},
    {"request", Direction::Out, Shape::One, "element takes gives optional "},
    {"text_result", Direction::Out, Shape::Text, "count size_function holds "},
    {"array_result", Direction::Out, Shape::Many, "count size_function element filled "},
    {"lent_array", Direction::Out, Shape::Memory, "count "},
    {"typed_result", Direction::Out, Shape::Typed, "count "},
    {"typed_results", Direction::Out, Shape::Typed, "count "},
    {"union_result", Direction::Out, Shape::Typed},
    {"value_size", Direction::Hidden, Shape::One},
    {"constant", Direction::Hidden, Shape::One, "value "},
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
