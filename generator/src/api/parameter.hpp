// What one parameter is to its library: a direction, a place, a shape, an extent and a lifetime.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/model.hpp"
#include "rules/rules.hpp"

namespace bindgen::api {

// Why a parameter is what it is: a rule, or else the evidence for a guess.
struct Source {
  const ParameterRule* rule = nullptr;
  std::string evidence;  // Given where the guess lets the library write, or takes a count.
};

// One token of a formula over parameters. A Call or a Note opens a bracket. Answer and Unused stand
// for what a Call writes, and an Argument is passed on to it as C gets it.
struct Term {
  enum class Kind { Parameter, Integer, Operator, Call, Note, Answer, Unused, Argument } kind;
  std::string text;
};
using Count = std::vector<Term>;

// A call that tells a size through its last parameter.
struct SizeQuery {
  std::string function;
  std::vector<std::string> arguments;  // Parameters to pass on. An empty name passes NULL.
};

// How many items there are, or bytes for memory that has no type.
struct Extent {
  Count count;
  std::optional<SizeQuery> size_query;
  std::string told_by;   // The result in which the library tells how many it has given.
  int64_t initial = 0;   // Of a count, the room that the first call must have.
  bool pitched = false;  // It spans rows that have gaps between them.
};

// For an argument that the library uses after the call.
struct Lifetime {
  enum class Kind { Call, Once, Stream, Until, Replaced } kind = Kind::Call;
  std::string owner;  // The handle that keeps it,
  std::string until;  // until this function destroys that.
  // It is kept only where this array has this option.
  std::string options;
  int64_t option = 0;
  std::string slot;  // What a later argument for it replaces.
};

struct CallbackArgument {
  enum class Form { Value, Pointee, SizedText, UserData } form;
  Type type;
};

struct Callback {
  std::vector<CallbackArgument> arguments;
  Type result;
  bool holds_gil = false;
  std::string user_data;  // The parameter or field that reaches it, if any.

  [[nodiscard]] bool takes_user_data() const;
};

// A type of number, as DLPack describes it. By default it is a byte of any type.
struct Element {
  enum Code { kInt, kUnsigned, kFloat, kOpaque, kBFloat, kComplex, kBool };
  int code = kOpaque;
  size_t bits = 8;
};

struct ElementTable {
  std::string name;  // Of its enum.
  std::vector<std::pair<int64_t, Element>> elements;
};

// A formula whose value is a member of an enum with an ElementTable.
struct ElementChoice {
  Count formula;
  std::string table;
};

// What the library finds in a parameter, or behind it.
namespace shape {

// No pointer is followed.
struct Plain {
  enum Form { kNumber, kBits, kEnum, kHandle } form;
};

// By value.
struct Struct {
  std::string pointer;  // The field whose target the extent measures.
};

// One item on the host.
struct One {
  // The library gets a copy, the caller's own storage, or a struct that only carries fields.
  enum Form { kCopy, kStorage, kFields } form;
  std::vector<std::string> takes;  // The fields that the library reads,
  std::vector<std::string> gives;  // and those that it writes.
  bool diagnostic = false;         // It is written when the call fails too.
};

// A run of such items.
struct Many {
  bool is_lent = false;  // They are the library's own.
  bool never_null = false;
  std::vector<std::string> takes;
  std::string item_sizes;  // The array of how many bytes each item points at.
};

struct Text {
  bool is_binary = false;
};

// Bytes that the bindings do not look at.
struct Bytes {
  bool is_undecided = false;
  bool is_copied = false;   // The library copies them, so they cannot be device memory alone.
  bool terminated = false;  // If they are text, the library reads on to its NUL.
  bool is_text = false;     // Of those that the library writes.
};

struct KernelArguments {};

// Numbers of one type, on the host or on the device. The extent is in such numbers.
struct Operand {
  bool is_scalar = false;  // On the host, they are values and no memory.
  bool is_table = false;   // Of addresses.
  Element element;
  std::optional<ElementChoice> typed_by;
  std::optional<ElementChoice> complex_with;  // Where that is complex, so is this.
  Count stride;
  Count batch_stride;
  Count on_device;
  std::string count_text;
};

// A value whose type the parameter `key` selects from a table.
struct Typed {
  enum Form { kOne, kSeveral, kUnion } form;
  std::string key;
  std::string table;
  std::string sizes;  // Of several, the array that has the room for each.
};

using api::Callback;

struct UserData {
  std::string callback;
};

// An integer, or a pointer to one, that the bindings supply.
struct Supplied {
  std::optional<int64_t> value;
  std::string size_of;  // Without a value, the typed value whose size it is.
};

}  // namespace shape

using Shape = std::variant<shape::Plain, shape::Struct, shape::One, shape::Many, shape::Text,
                           shape::Bytes, shape::KernelArguments, shape::Operand, shape::Typed,
                           shape::Callback, shape::UserData, shape::Supplied>;

struct Parameter {
  std::string name;
  Type type;
  std::string c_type;
  std::optional<Type> element;  // What it points at.
  std::string doc;
  std::string_view role;  // The rules' short name for its direction and shape, for reports.
  Source source;

  Direction direction = Direction::In;
  std::optional<ParameterRule::Place> place;
  Shape shape;
  Extent extent;
  std::optional<Lifetime> lifetime;
  bool optional = false;
  bool is_written = false;  // Of the memory that it, or each of its items, points at.

  // Each is null for another shape, or for another direction.
  template <typename Wanted>
  [[nodiscard]] const Wanted* as() const {
    return std::get_if<Wanted>(&shape);
  }
  template <typename Wanted>
  [[nodiscard]] const Wanted* as(Direction wanted) const {
    return direction == wanted ? as<Wanted>() : nullptr;
  }
  template <typename Wanted, typename... Directions>
  [[nodiscard]] bool is(Directions... wanted) const {
    return as<Wanted>(wanted...) != nullptr;
  }

  [[nodiscard]] bool is_given() const { return bindgen::is_given(direction); }
  [[nodiscard]] bool is_a(shape::Plain::Form form) const;
  // A number, an enum or a handle that stands on no other parameter.
  [[nodiscard]] bool is_plain() const { return is<shape::Plain>() && extent.count.empty(); }
  // One value that the library writes.
  [[nodiscard]] bool is_result() const;
  // Memory that the caller gives, and that a rule or the evidence has settled.
  [[nodiscard]] bool is_address() const;
  [[nodiscard]] bool is_undecided() const;
  [[nodiscard]] bool is_counted_by(const std::string& other) const;

  // The fields of its struct that stand for it.
  [[nodiscard]] std::vector<std::string> taken_fields() const;
  [[nodiscard]] std::vector<std::string> named_in_formulas() const;
  // The parameters that must be converted before it.
  [[nodiscard]] std::vector<std::string> needs() const;
};

}  // namespace bindgen::api
