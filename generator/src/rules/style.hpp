// What the rule files say about Python: styles, the modules that use them, and names.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "rules/rule.hpp"

namespace bindgen {

// Independent choices. The order of each is that of its words in read_surfaces.cpp.
struct Choices {
  enum class Names { C, SnakeCase } names{};
  enum class Errors { Status, Raise, RaiseSubclass } errors{};
  enum class Handles { Class, Int } handles{};
  enum class Enums { Member, Int } enums{};
  enum class Text { Bytes, ReturnedStr, Str } text{};
  enum class Counts { Explicit, Hidden } counts{};
  enum class Arrays { List, Memoryview } arrays{};
  enum class Structs { Views, Records } structs{};
  enum class Buffers { Lenient, Strict } buffers{};
  enum class Arguments { Lenient, Checked } arguments{};
};

enum class NameKind { Function, Parameter, Class, Field, Member, Constant };

struct RenameRule : Rule {
  Patterns surface;
  NameKind kind = NameKind::Function;
  Patterns within;
  // From the name that the style gives to its names here, of which the first is the main one.
  std::map<std::string, std::vector<std::string>> names;
};

struct Style : Rule {
  std::string name;
  Choices choices;
  std::vector<RenameRule> renames;
};

// With `members`, the rule makes an enum of those macros or enumerators.
struct EnumRule : Rule {
  Patterns surface;
  Patterns name;
  Patterns members;
  Patterns except;
  std::string drop;
  std::string also_drop;
  bool shows_name = false;
};

// How Python passes one parameter, where the style alone does not say.
struct ArgumentRule : Rule {
  Patterns surface;
  Patterns function;
  Patterns name;
  bool optional = false;
  bool shown = false;   // A count stays an argument.
  std::string value;    // It is no argument, but this number,
  std::string told_by;  // or the one that this function tells.
  std::string also_takes;
  std::string if_empty;  // The error for a result of no bytes.
};

// One Python module over the library.
struct SurfaceRule : Rule {
  std::string module;
  std::string style;
  std::string prefix;
  std::string constant_prefix;
  std::string exception;
  std::string checker;
  std::string size_checker;
  std::string message;
  std::string detail;  // The exception's attribute for the status's second code.
  std::string detail_message;
  bool shares_types = false;
};

}  // namespace bindgen
