// A C API as one style sees it: what each part of a surface's planner needs.
#pragma once

#include <set>

#include "surface/names.hpp"

namespace bindgen::surface {

class View {
 public:
  View(Context& context, const api::Api& api, const SurfaceRule& rule, const Style& style);

  Context& context;
  const Model& model;
  const api::Api& api;
  const SurfaceRule& rule;
  const Choices& choices;
  const Naming names;
  Surface plan;

  [[nodiscard]] bool is_main() const { return &rule == context.rules.surfaces.data(); }
  [[nodiscard]] bool raises() const { return choices.errors != Choices::Errors::Status; }
  [[nodiscard]] bool has_records() const { return choices.structs == Choices::Structs::Records; }
  [[nodiscard]] bool hides_counts() const { return choices.counts == Choices::Counts::Hidden; }
  [[nodiscard]] bool checks() const { return choices.arguments == Choices::Arguments::Checked; }

  // The name that rules know a class by, and the rule for it, if any.
  [[nodiscard]] std::string c_name(const Type& type) const;
  [[nodiscard]] const ClassRule* class_rule(const Type& type) const;
  // Whether a record's class holds any number of structs.
  [[nodiscard]] bool is_array_like(const Type& type) const;
  [[nodiscard]] Names class_names(const Type& type) const;
  [[nodiscard]] std::string class_name(const Type& type) const { return class_names(type)[0]; }
  [[nodiscard]] Codec codec(const Type& type) const;
  // The declaration's own comment, or that of the type that it names.
  [[nodiscard]] std::string doc_of(const Type& type) const;
  // A struct's class, once classes are planned.
  [[nodiscard]] const Class& class_of(const Type& type) const;

  // For a name that `import *` must not ask for.
  void reserve(const std::string& name, const Declaration& declaration) {
    scope_.add(name, declaration.name, declaration.location);
  }
  // Gives the module these names for a C declaration.
  void publish(const Names& python_names, const std::string& c_name, const Location& where);
  // The same for what the run-time library's `maker` makes of a descriptor.
  void publish(const Names& python_names, const std::string& c_name, const Location& where,
               const std::string& maker, const std::string& descriptor);

 private:
  [[nodiscard]] std::string checked_forms(const Type& cell) const;

  Scope scope_;
  std::multimap<std::string, Type> writable_handles_;  // By the struct that they point at.
  std::set<std::string> array_items_;  // The records of which something holds several.
};

// A number that tells kinds of C type apart at run time, in whichever module.
uint32_t identity_of(std::string_view name);

}  // namespace bindgen::surface
