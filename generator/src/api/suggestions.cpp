#include "api/suggestions.hpp"

#include <set>

#include "api/context.hpp"
#include "api/counts.hpp"
#include "api/parameters.hpp"
#include "base/text.hpp"

namespace bindgen::api {
namespace {

constexpr size_t kFewestForAPattern = 10;

std::string quote(std::string_view text) { return '"' + std::string(text) + '"'; }

std::string array_of(const std::set<std::string>& names) {
  constexpr size_t kWidth = 96;
  std::string text = "[\n ";
  size_t line = 0;
  for (const std::string& name : names) {
    const std::string item = " " + quote(name) + ",";
    if (line + item.size() > kWidth) {
      text += "\n ";
      line = 0;
    }
    text += item;
    line += item.size();
  }
  return text + "\n]";
}

}  // namespace

std::string suggest_rule(const Context& context, const Api& api, const bindgen::Function& function,
                         size_t index) {
  std::vector<std::string> others;
  for (const Role role : {Role::Result, Role::InOut, Role::StructPointer, Role::ByValue,
                          Role::TextResult, Role::ArrayResult, Role::Array, Role::Tensor}) {
    const bool needs_count =
        role == Role::TextResult || role == Role::ArrayResult || role == Role::Array;
    const bool writes = info_of(role).direction != Direction::In;
    const Type& type = function.parameters[index].type;
    if (!type.is(Type::Kind::Pointer) || (writes && type.target().is_const)) continue;
    try {
      plan_parameter(context, api, function, index,
                     {.role = role, .count = needs_count ? "1" : ""});
      others.push_back(quote(name_of(role)) + (needs_count ? " with a count" : ""));
    } catch (const Misfit&) {
      continue;
    }
  }
  return "[[parameter]]\nfunction = " + quote(function.name) +
         "\nname = " + quote(function.parameters[index].name) + "\nrole = \"address\"" +
         (others.empty() ? "" : "  # or " + join(others, ", ")) + "\n";
}

void merge_suggestions(Context& context, const Api& api) {
  std::map<std::string, std::set<std::string>>
      decided;  // By type: names that a pattern must spare.
  for (const Function& function : api.functions) {
    for (const Parameter& parameter : function.parameters) {
      if (parameter.is_undecided() || (parameter.is_address() && parameter.extent.count.empty()))
        continue;
      decided[context.compact_spelling(parameter.type)].insert(parameter.name);
    }
  }
  std::map<std::string, std::vector<Finding*>> by_type;
  for (Finding& finding : context.undecided) {
    if (!finding.parameter) continue;
    const std::string type = context.compact_spelling(finding.parameter->type);
    if (!decided[type].contains(finding.parameter->name)) by_type[type].push_back(&finding);
  }
  for (const auto& [type, findings] : by_type) {
    if (findings.size() < kFewestForAPattern) continue;
    std::set<std::string> names;
    for (const Finding* finding : findings) names.insert(finding->parameter->name);
    const std::string rule =
        "[[parameter]]\ntype = " + quote(context.model.spell(findings[0]->parameter->type)) +
        "\nname = " + array_of(names) + "\nrole = \"address\"  # right for device memory\n";
    for (Finding* finding : findings) finding->rule = rule;
  }
}

}  // namespace bindgen::api
