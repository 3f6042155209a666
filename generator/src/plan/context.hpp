// What each part of the planner needs: the model, the rules, and Python's view of C types.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "plan/plan.hpp"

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

class Context {
 public:
  Context(const Model& model, const Rules& rules);

  const Model& model;
  const Rules& rules;

  [[nodiscard]] Category category(const Type& type) const;
  [[nodiscard]] bool is_value(const Type& type) const;  // Whether it has a codec.
  [[nodiscard]] bool is_integer(const Type& type) const;
  [[nodiscard]] bool is_char(const Type& type) const;
  [[nodiscard]] bool is_function_pointer(const Type& type) const;
  [[nodiscard]] Codec codec(const Type& type) const;
  [[nodiscard]] std::string class_name(const Type& type) const;
  // The type that a rule names, such as "unsigned int", "void*" or a typedef.
  [[nodiscard]] std::optional<Type> find_type(std::string_view spelling) const;

  // The last rule that fits. All that fit count as used.
  template <typename Kind, typename Fits>
  const Kind* last_match(const std::vector<Kind>& candidates, Fits fits) {
    const Kind* found = nullptr;
    for (const Kind& rule : candidates) {
      if (fits(rule)) used_.insert(found = &rule);
    }
    return found;
  }
  [[nodiscard]] bool was_used(const Rule& rule) const { return used_.contains(&rule); }

  std::vector<Finding> undecided;
  std::vector<Type> borrowed;  // Integer typedefs that only the rules declare.

 private:
  std::map<std::string_view, const Type*> types_by_name_;  // A typedef hides a tag.
  std::map<std::string, std::string> enum_classes_;        // By tag.
  std::map<std::string, std::string> handle_classes_;      // By the opaque struct's tag.
  std::set<const Rule*> used_;
};

bool is_unnamed(const Declaration& declaration);

}  // namespace bindgen
