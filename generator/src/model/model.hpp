// What a library's headers declare, as plain values. Types refer to each other by name.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace bindgen {

struct Type {
  enum class Kind {
    Void,
    Bool,
    Integer,
    Floating,
    Pointer,
    Array,
    Function,
    Typedef,
    Record,
    Enum
  };

  Kind kind = Kind::Void;
  std::string name = "void";  // A C spelling such as "size_t", or the name of a declaration.
  bool is_const = false;
  bool is_signed = false;
  size_t size = 0;
  size_t length = 0;        // Of an array.
  bool was_array = false;   // A pointer parameter that is declared with brackets.
  std::vector<Type> parts;  // What is pointed to, the element, or the result and the parameters.

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] const Type& target() const { return parts.front(); }
};

struct ParameterDoc {
  std::string direction;  // The Doxygen tag: "in", "out", "in,out" or nothing.
  std::string text;
};

struct Doc {
  std::string summary;
  std::string details;
  std::map<std::string, ParameterDoc> parameters;
};

struct Declaration {
  std::string name;
  Location location;
  Doc doc;
  std::string group;  // The title of the header's chapter that has it.
  bool deprecated = false;
  bool has_made_up_name = false;
};

struct Enumerator : Declaration {
  int64_t value = 0;
};

struct Enum : Declaration {
  bool has_tag = false;  // Otherwise a typedef gave the name, or there is none.
  Type underlying;
  std::vector<Enumerator> enumerators;
};

struct Field : Declaration {
  Type type;
  size_t offset = 0;
  bool shares_storage = false;     // A member of a union, be it a nameless one.
  unsigned bits = 0;               // The width of a bit-field,
  unsigned first_bit = 0;          // and where in the byte at `offset` it starts.
  bool hoisted = false;            // A member of a nameless struct or union.
  std::optional<int64_t> initial;  // The bits that its struct's initializer gives it.
};

struct Record : Declaration {
  bool has_tag = false;
  bool is_union = false;
  bool complete = false;
  bool has_odd_layout = false;  // With bit-fields, or an array of no length at its end.
  size_t size = 0;
  size_t alignment = 1;
  std::vector<Field> fields;
  // A type that is defined inside another may have no name, and C++ scopes the one it has. So it
  // is reached through the field that declares it.
  bool is_nested = false;
  std::string parent;
  std::string parent_field;
};

struct Typedef : Declaration {
  Type target;
  bool is_macro = false;
};

struct Parameter {
  std::string name;
  Type type;
  bool is_const = false;  // The parameter itself, which is no part of the function's type.
};

// `name` is what C source writes; `symbol` is what the header's macros make of it.
struct Function : Declaration {
  std::string symbol;
  std::string label;  // The library's name for it, where `__asm__` gives another.
  std::string per_thread_symbol;
  bool is_inline = false;
  bool is_hidden = false;  // The headers declare it only where some macro is defined.
  Type result;
  std::vector<Parameter> parameters;
};

struct Constant : Declaration {
  std::string value;  // A decimal literal.
  bool is_integer = true;
};

// A constant whose value only the library has.
struct Variable : Declaration {
  Type type;
  std::string symbol;
};

// A declaration that no rule could bind.
struct Unbound {
  std::string name;
  Location location;
  std::string reason;
};

struct Model {
  std::map<std::string, Enum> enums;
  std::map<std::string, Record> records;
  std::map<std::string, Typedef> typedefs;
  std::vector<Type> type_order;  // Each type comes after those that it holds by value.
  std::vector<Function> functions;
  std::vector<Constant> constants;
  std::vector<Variable> variables;
  std::vector<Unbound> unbound;
  std::vector<Unbound> passed_over;  // What need not be part of the interface, such as most macros.
  std::map<std::string, std::string> bound_files;    // By path, the header through which each came.
  std::map<std::string, std::string> cpp_spellings;  // For the keywords in use that only C has.
  size_t long_size = 0;  // The one number whose size differs between the targets.

  // The type behind all typedefs.
  [[nodiscard]] Type resolve(const Type& type) const;
  [[nodiscard]] const Declaration& declaration(const Type& named) const;
  [[nodiscard]] const Function* find_function(const std::string& name) const;
  // A C declaration of `declarator`, or the type alone where that is empty.
  [[nodiscard]] std::string spell(const Type& type, const std::string& declarator = "") const;

 private:
  // Functions are only ever appended, so a look-up first indexes those that are new.
  mutable std::map<std::string, size_t> function_positions_;
  mutable size_t indexed_functions_ = 0;
};

// C's declaration syntax, around the names that `namer` gives to numbers and declared types.
using Namer = std::function<std::string(const Type&)>;
std::string spell_with(const Type& type, const std::string& declarator, const Namer& namer);

std::string whole_text(const Doc& doc);
// A comment's text as evidence: without the backticks around code.
std::string unmarked(std::string text);
Type pointer_to(Type target);
Type without_const(Type type);
Type function_type(const Function& function);

}  // namespace bindgen
