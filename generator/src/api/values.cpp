#include "api/values.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace bindgen::api {
namespace {

// The type that the text starts with. Pointers need a rule.
std::optional<Type> leading_type(const Context& context, std::string_view text) {
  constexpr size_t kLongestName = 64;
  for (size_t end = std::min(text.size(), kLongestName); end > 0; --end) {
    if (end < text.size() && is_word_character(text[end])) continue;
    const std::optional<Type> type = context.find_type(text.substr(0, end));
    if (!type) continue;
    const Category category = context.category(*type);
    const bool is_plain = category >= Category::Number && category <= Category::Struct;
    return is_plain ? type : std::nullopt;
  }
  return std::nullopt;
}

// The first type that a comment states after the marker, as in "(value type = int) Allows ...".
std::optional<Type> documented_type(const Context& context, std::string_view doc,
                                    const std::string& marker) {
  for (size_t at = doc.find(marker); at != kNowhere; at = doc.find(marker, at + 1)) {
    if (auto type = leading_type(context, trim(doc.substr(at + marker.size())))) return type;
  }
  return std::nullopt;
}

void read_type(const Context& context, const ValueRule& rule, Value& plan) {
  std::string_view spelling = trim(rule.type);
  plan.shape = Value::Shape::Scalar;
  if (const size_t open = spelling.rfind('[');
      open != std::string::npos && spelling.ends_with(']')) {
    std::from_chars(&spelling[open + 1], &spelling.back(), plan.capacity);
    plan.shape = plan.capacity == 0 ? Value::Shape::List : Value::Shape::Text;
    spelling = spelling.substr(0, open);
  }
  const std::optional<Type> type = context.find_type(spelling);
  const Category category = type ? context.category(*type) : Category::Void;
  if (plan.shape == Value::Shape::Scalar && category == Category::Text)
    plan.shape = Value::Shape::Buffer;
  if (plan.shape == Value::Shape::Scalar && category == Category::Pointer &&
      context.category(type->target()) == Category::Struct) {
    plan.shape = Value::Shape::Pointer;
    plan.type = type->target();
    return;
  }
  if (!type || !context.is_value(*type) ||
      (plan.shape == Value::Shape::Text && !context.is_char(*type))) {
    throw Error(rule.location, "'" + rule.type + "' is not a type that a value can have");
  }
  plan.type = *type;
}

std::optional<Value> plan_value(const Context& context, const Enum& enumeration,
                                const Enumerator& member, const ValueRule& rule) {
  Value plan{.enumerator = member.name, .key = member.value, .written = rule.written};
  if (rule.type_after.empty()) {
    read_type(context, rule, plan);
  } else if (const auto type =
                 documented_type(context, unmarked(whole_text(member.doc)), rule.type_after)) {
    plan.shape = Value::Shape::Scalar;
    plan.type = *type;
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
         (parts.back() == "max" || has_phrase(member.name, {"num"}));
}

}  // namespace

std::string name_in_rules(const Context& context, const Type& enumeration) {
  const SurfaceRule& main = context.rules.surfaces.front();
  const std::string name = context.usual_name(enumeration);
  const bool is_shortened = !main.exception.empty() && name.starts_with(main.prefix) &&
                            is_identifier(name.substr(main.prefix.size()));
  return is_shortened ? name.substr(main.prefix.size()) : name;
}

std::vector<ValueTable> plan_value_tables(Context& context) {
  std::vector<ValueTable> tables;
  for (const Type& type : context.model.type_order) {
    if (!type.is(Type::Kind::Enum)) continue;
    const Enum& enumeration = context.model.enums.at(type.name);
    const std::string name = name_in_rules(context, type);
    const auto names_enum = [&](const ValueRule& rule) { return rule.enumeration.match(name); };
    if (std::ranges::none_of(context.rules.values, names_enum)) continue;
    ValueTable& table = tables.emplace_back(ValueTable{type});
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

}  // namespace bindgen::api
