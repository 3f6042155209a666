// What the rule files say about one library, as plain values. docs/rules.md describes the format.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "rules/role.hpp"

namespace bindgen {

inline constexpr int kRuleFormat = 1;

// Shell patterns, any of which may match. None matches every name.
struct Patterns {
  std::vector<std::string> choices;

  [[nodiscard]] bool match(const std::string& name) const;
  [[nodiscard]] bool names_exactly(const std::string& name) const;
};

struct Rule {
  Location location;
  // A library's own rules serve many releases. Rules added to them are for the toolkit at hand,
  // where a name that matches nothing is a mistake.
  bool must_match = false;
};

struct Header {
  std::string file;
  std::string cython;  // "include", "mirror" or "standalone".
  bool optional = false;
};

struct Library : Rule {
  std::string name;
  std::string title;
  std::string soname;
  std::string finder;
  std::string install;
  std::string static_archive;
  std::string fallback_symbol;
  std::string per_thread_macro;
  std::string version_macro;
  std::string status;
  std::string sentinel;
  std::string prefix;
  std::string exception;
  std::vector<std::string> preamble;
  std::vector<Header> headers;
  std::map<std::string, std::vector<std::string>> wheels;  // By the toolkit's major version.
  std::map<std::string, std::string> aliases;
  // Further names for functions, under which the shared library answers even where the static one
  // is linked.
  std::map<std::string, std::string> from_shared;

  // Such a library has snake_case names and plain ints for handles, and raises on failure.
  [[nodiscard]] bool is_pythonic() const { return !exception.empty(); }
};

struct FunctionRule : Rule {
  Patterns name;
  std::string skip;
  bool keep_gil = false;
  bool bare = false;
};

struct ParameterRule : Rule {
  Patterns function;
  Patterns name;
  Patterns type;  // Spelled without spaces. A star here is C's, and no wildcard.
  Role role = Role::Undecided;
  std::string count;
  std::string size_function;
  std::string element;
  std::string lifetime;
  std::string owner;
  std::string until;
  std::string keeper;
  bool optional = false;
  bool never_null = false;
  bool diagnostic = false;
  bool accepts_address = false;
  bool holds_gil = false;
};

struct FieldRule : Rule {
  Patterns record;
  Patterns name;
  std::optional<FieldRole> role;
  std::string count;
  int64_t initial = 0;
};

struct ClassRule : Rule {
  Patterns name;
  std::string base;
  std::string borrowed_type;  // The headers lack this integer typedef, and `base` is its class.
  bool stream_protocol = false;
};

struct ConstantRule : Rule {
  Patterns name;
  int64_t value = 0;
};

// The type of the value that goes with an attribute or an option.
struct ValueRule : Rule {
  Patterns enumeration;
  Patterns name;
  std::string type;
  std::string type_after;  // The enumerator's comment gives the type after these words.
  std::string count;
  bool written = false;
};

// Where several rules match, the last one wins.
struct Rules {
  Library library;
  std::vector<FunctionRule> functions;
  std::vector<ParameterRule> parameters;
  std::vector<FieldRule> fields;
  std::vector<ClassRule> classes;
  std::vector<ConstantRule> constants;
  std::vector<ValueRule> values;
};

// Reads a library's rule file, then the files that add to it.
Rules read_rules(const std::vector<std::string>& paths);

}  // namespace bindgen
