// What each part of the planner needs: the model, the rules, and the kinds that C types fall into.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "api/api.hpp"

namespace bindgen {

enum class Category {
  Void,
  Number,
  Enum,
  Cell,  // A handle or an integer typedef.
  Struct,
  Address,  // void*
  Text,     // const char*
  Pointer,
  Array,
  Opaque,  // An incomplete struct, or a function.
};

class Context : public RuleUse {
 public:
  Context(const Model& model, const Rules& rules);

  const Model& model;
  const Rules& rules;

  [[nodiscard]] Category category(const Type& type) const;
  [[nodiscard]] bool is_value(const Type& type) const;  // Whether it can be passed and stored.
  [[nodiscard]] bool is_integer(const Type& type) const;
  [[nodiscard]] bool is_char(const Type& type) const;
  [[nodiscard]] bool is_wide_text(const Type& type) const;
  // What a handle stands for: the struct that it points at, or else its own name.
  [[nodiscard]] std::string referent(const Type& handle) const;
  [[nodiscard]] bool is_function_pointer(const Type& type) const;
  // An enum's typedef, the handle that points at an opaque struct, or else the type's own name.
  [[nodiscard]] std::string usual_name(const Type& type) const;
  // The last typedef that names the record itself, or else its own name.
  [[nodiscard]] std::string typedef_name(const std::string& record) const;
  // The type as a rule's `type` gives it.
  [[nodiscard]] std::string compact_spelling(const Type& type) const;
  // The type that a rule names, such as "unsigned int", "void*" or a typedef.
  [[nodiscard]] std::optional<Type> find_type(std::string_view spelling) const;
  // The value of a decimal literal, a macro or an enumerator.
  [[nodiscard]] std::optional<int64_t> find_integer(const std::string& text) const;

  std::vector<api::Finding> undecided;
  std::vector<Type> borrowed;  // Integer typedefs that only the rules declare.

 private:
  std::map<std::string_view, const Type*> types_by_name_;  // A typedef hides a tag.
  std::map<std::string, std::string> enum_typedefs_;       // By tag.
  std::map<std::string, std::string> record_typedefs_;
  std::map<std::string, std::string> handle_typedefs_;  // By the opaque struct's tag.
};

}  // namespace bindgen
