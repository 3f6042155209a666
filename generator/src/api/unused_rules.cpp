#include "api/unused_rules.hpp"

#include <algorithm>

#include "api/values.hpp"
#include "base/text.hpp"

namespace bindgen {
namespace {

using Names = std::vector<std::string>;

// The first name that a rule gives and the headers lack, as a message. Empty where there is none.
std::string first_unknown(const Patterns& patterns, const std::string& what, const Names& known) {
  for (const std::string& pattern : patterns.choices) {
    if (std::ranges::none_of(known, [&](const auto& name) { return matches(pattern, name); })) {
      return "there is no " + what + " '" + pattern + "'" + suggestion(pattern, known);
    }
  }
  return "";
}

// Checks a rule that names something, and then a member of it.
class Scopes {
 public:
  Scopes(std::string outer, std::string inner)
      : outer_(std::move(outer)), inner_(std::move(inner)) {}

  template <typename Members>
  void add(const std::string& name, const Members& members) {
    Names& names = members_[name];
    for (const auto& member : members) names.push_back(member.name);
  }

  [[nodiscard]] std::string check(const Patterns& outer, const Patterns& inner = {}) const {
    Names scopes;
    Names members;
    for (const auto& [name, own] : members_) {
      scopes.push_back(name);
      if (outer.match(name)) members.insert(members.end(), own.begin(), own.end());
    }
    const std::string problem = first_unknown(outer, outer_, scopes);
    return problem.empty() ? first_unknown(inner, inner_, members) : problem;
  }

 private:
  std::string outer_;
  std::string inner_;
  std::map<std::string, Names> members_;
};

}  // namespace

std::vector<Location> find_unused_rules(const Context& context) {
  const Model& model = context.model;
  const std::vector<Declaration> none;
  Scopes functions("function", "parameter");
  Scopes records("struct", "field");
  Scopes enums("enum", "member");
  Scopes typedefs("type", "");
  Scopes constants("constant", "");
  for (const Function& function : model.functions)
    functions.add(function.name, function.parameters);
  for (const auto& [name, record] : model.records) records.add(name, record.fields);
  for (const auto& [name, enumeration] : model.enums) {
    enums.add(api::name_in_rules(context, {.kind = Type::Kind::Enum, .name = name}),
              enumeration.enumerators);
  }
  for (const auto& [name, alias] : model.typedefs) typedefs.add(name, none);
  for (const auto& [name, record] : model.records) typedefs.add(name, none);
  for (const Type& type : context.borrowed) typedefs.add(type.name, none);
  for (const Constant& constant : model.constants) constants.add(constant.name, none);

  std::vector<Location> unused = context.rules.for_other_releases;
  const auto review = [&](const auto& rules, const auto& check) {
    for (const auto& rule : rules) {
      if (!context.was_used(rule)) unused.push_back(rule.location);
      if (!rule.must_match) continue;
      if (const std::string problem = check(rule); !problem.empty())
        throw Error(rule.location, problem);
      if (!context.was_used(rule)) throw Error(rule.location, "this rule matches nothing");
    }
  };
  const Rules& rules = context.rules;
  if (const Library& library = rules.library;
      library.must_match && !library.version_function.empty()) {
    const std::string problem = functions.check({{library.version_function}});
    if (!problem.empty()) throw Error(library.location, problem);
  }
  review(rules.functions, [&](const auto& rule) { return functions.check(rule.name); });
  review(rules.parameters,
         [&](const auto& rule) { return functions.check(rule.function, rule.name); });
  review(rules.arguments,
         [&](const auto& rule) { return functions.check(rule.function, rule.name); });
  review(rules.memory,
         [&](const auto& rule) { return functions.check(rule.function, rule.owners); });
  review(rules.notes, [&](const auto& rule) { return functions.check(rule.function, rule.owner); });
  review(rules.elements, [](const auto& /*rule*/) { return std::string(); });
  review(rules.fields, [&](const auto& rule) { return records.check(rule.record, rule.name); });
  review(rules.values, [&](const auto& rule) { return enums.check(rule.enumeration, rule.name); });
  review(rules.classes, [&](const auto& rule) { return typedefs.check(rule.name); });
  review(rules.constants, [&](const auto& rule) { return constants.check(rule.name); });
  review(rules.renames, [](const auto& /*rule*/) { return std::string(); });
  review(rules.enums, [](const auto& /*rule*/) { return std::string(); });
  return unused;
}

}  // namespace bindgen
