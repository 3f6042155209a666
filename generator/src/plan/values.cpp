#include "plan/values.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace bindgen {
namespace {

// The type that a comment states, as in "(value type = int) Allows ...". Pointers need a rule.
std::optional<Type> documented_type(const Context& context, const std::string& doc,
                                    const std::string& marker) {
  const size_t start = doc.find(marker);
  if (start == std::string::npos) return std::nullopt;
  const std::string_view rest = trim(std::string_view(doc).substr(start + marker.size()));
  constexpr size_t kLongestName = 64;
  for (size_t end = std::min(rest.size(), kLongestName); end > 0; --end) {
    if (end < rest.size() && is_word_character(rest[end])) continue;
    const std::optional<Type> type = context.find_type(rest.substr(0, end));
    if (!type) continue;
    const Category category = context.category(*type);
    const bool is_plain = category >= Category::Number && category <= Category::Struct;
    return is_plain ? type : std::nullopt;
  }
  return std::nullopt;
}

void read_type(const Context& context, const ValueRule& rule, ValuePlan& plan) {
  std::string_view spelling = trim(rule.type);
  plan.shape = "Scalar";
  if (const size_t open = spelling.rfind('[');
      open != std::string::npos && spelling.ends_with(']')) {
    std::from_chars(&spelling[open + 1], &spelling.back(), plan.capacity);
    plan.shape = plan.capacity == 0 ? "List" : "Text";
    spelling = spelling.substr(0, open);
  }
  const std::optional<Type> type = context.find_type(spelling);
  const Category category = type ? context.category(*type) : Category::Void;
  if (plan.shape == "Scalar" && category == Category::Text) plan.shape = "Buffer";
  if (plan.shape == "Scalar" && category == Category::Pointer &&
      context.category(type->target()) == Category::Struct) {
    plan.shape = "Pointer";
    plan.codec = context.codec(type->target());
    return;
  }
  if (!type || !context.is_value(*type) || (plan.shape == "Text" && !context.is_char(*type))) {
    throw Error(rule.location, "'" + rule.type + "' is not a type that a value can have");
  }
  plan.codec = context.codec(*type);
}

std::optional<ValuePlan> plan_value(const Context& context, const Enum& enumeration,
                                    const Enumerator& member, const ValueRule& rule) {
  ValuePlan plan{.enumerator = member.name, .key = member.value, .written = rule.written};
  if (rule.type_after.empty()) {
    read_type(context, rule, plan);
  } else if (const auto type = documented_type(context, whole_text(member.doc), rule.type_after)) {
    plan.shape = "Scalar";
    plan.codec = context.codec(*type);
  } else {
    return std::nullopt;
  }
  if (rule.count.empty()) return plan;
  const auto count = std::ranges::find(enumeration.enumerators, rule.count, &Enumerator::name);
  if (count == enumeration.enumerators.end()) {
    throw Error(rule.location, enumeration.name + " has no member '" + rule.count + "'");
  }
  plan.count_key = count->value;
  return plan;
}

// Such a member only bounds its enum.
bool is_bound_marker(const Enum& enumeration, const Enumerator& member) {
  const std::vector<std::string> parts = words(member.name);
  return &member == &enumeration.enumerators.back() && !parts.empty() &&
         (parts.back() == "max" || has_word(member.name, {"num"}));
}

}  // namespace

std::vector<ValueTablePlan> plan_value_tables(Context& context) {
  std::vector<ValueTablePlan> tables;
  for (const Type& type : context.model.type_order) {
    if (!type.is(Type::Kind::Enum)) continue;
    const Enum& enumeration = context.model.enums.at(type.name);
    const std::string name = context.class_name(type);
    const auto names_enum = [&](const ValueRule& rule) { return rule.enumeration.match(name); };
    if (std::ranges::none_of(context.rules.values, names_enum)) continue;
    ValueTablePlan& table = tables.emplace_back(ValueTablePlan{enumeration.name, name});
    for (const Enumerator& member : enumeration.enumerators) {
      if (is_bound_marker(enumeration, member)) continue;
      const ValueRule* rule = context.last_match(context.rules.values, [&](const ValueRule& rule) {
        return names_enum(rule) && rule.name.match(member.name);
      });
      const auto value =
          rule != nullptr ? plan_value(context, enumeration, member, *rule) : std::nullopt;
      if (value) {
        table.values.push_back(*value);
        continue;
      }
      context.undecided.push_back(
          {member.location, name + "." + member.name,
           "nothing tells the type of its value, so calls refuse it",
           "[[value]]\nenum = \"" + name + "\"\nname = \"" + member.name + "\"\ntype = \"int\"\n"});
    }
  }
  return tables;
}

}  // namespace bindgen
