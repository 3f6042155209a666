// Plans the enums: those of the headers, and those that rules make of macros.

#include <algorithm>

#include "base/text.hpp"
#include "surface/parts.hpp"

namespace bindgen::surface {
namespace {

struct Candidate {
  const Declaration* declaration;
  std::string value;
};
using Candidates = std::vector<Candidate>;

std::string literal(int64_t bits, bool is_signed) {
  return is_signed ? std::to_string(bits) : std::to_string(static_cast<uint64_t>(bits));
}

Candidates members_of(const Enum& enumeration) {
  Candidates members;
  for (const Enumerator& member : enumeration.enumerators) {
    members.push_back({&member, literal(member.value, enumeration.underlying.is_signed)});
  }
  return members;
}

// The most of `prefix` that all members have and can spare. Short of all of it, that is whole
// words.
size_t droppable(const std::string& prefix, const Candidates& members) {
  for (size_t size = prefix.size(); size > 0; --size) {
    const auto leaves_a_name = [&](const Candidate& member) {
      const std::string& name = member.declaration->name;
      return name.starts_with(prefix.substr(0, size)) && is_identifier(name.substr(size));
    };
    const bool ends_a_word = size == prefix.size() || prefix[size - 1] == '_';
    if (ends_a_word && std::ranges::all_of(members, leaves_a_name)) return size;
  }
  return 0;
}

std::string in_capitals(const std::string& name) {
  return name == upper_case(name) ? name : upper_case(join(words(name), "_"));
}

// The rules without `members` add up, so that one can speak of all enums and another of a few.
EnumRule options_for(View& view, const std::string& name) {
  EnumRule options;
  for (const EnumRule& rule : view.context.rules.enums) {
    if (rule.members.is_given() || !rule.surface.match(view.rule.module) ||
        !rule.name.match(name)) {
      continue;
    }
    view.context.note(rule);
    options.shows_name |= rule.shows_name;
    if (!rule.drop.empty()) options.drop = rule.drop;
    if (!rule.also_drop.empty()) options.also_drop = rule.also_drop;
  }
  return options;
}

class Members {
 public:
  explicit Members(Enumeration& plan) : plan_(plan) {}

  void add(const Names& names, const Candidate& member) {
    const Declaration& declaration = *member.declaration;
    for (const std::string& name : names) {
      scope_.add(name, declaration.name, declaration.location);
      plan_.members.push_back({name, member.value, *parse_integer(member.value),
                               name == names[0] ? whole_text(declaration.doc) : ""});
    }
  }

  // An alias gives way to a name that is taken.
  void add_alias(const std::string& name, const Candidate& member) {
    if (!is_identifier(name) || scope_.has(name)) return;
    scope_.add(name, member.declaration->name, member.declaration->location);
    plan_.members.push_back({name, member.value, *parse_integer(member.value)});
  }

 private:
  Enumeration& plan_;
  Scope scope_;
};

void plan_declared(View& view, const Type& type) {
  const Enum& enumeration = view.model.enums.at(view.model.resolve(type).name);
  const Names names = view.class_names(type);
  const EnumRule options = options_for(view, names[0]);
  Enumeration plan{names[0], view.doc_of(type), enumeration.underlying.is_signed,
                   options.shows_name, identity_of(enumeration.name)};
  const Candidates candidates = members_of(enumeration);
  size_t dropped = 0;
  if (!options.drop.empty()) {
    dropped = droppable(options.drop, candidates);
  } else if (view.choices.names == Choices::Names::SnakeCase && !candidates.empty()) {
    const std::string& first = candidates[0].declaration->name;
    dropped = droppable(first.substr(0, first.rfind('_') + 1), candidates);
  }
  Members members(plan);
  for (const Candidate& each : candidates) {
    const std::string rest = each.declaration->name.substr(dropped);
    members.add(view.names.member(plan.name, options.drop.empty() ? rest : in_capitals(rest)),
                each);
  }
  for (const Candidate& each : candidates) {
    const std::string& name = each.declaration->name;
    if (options.also_drop.empty() || !name.starts_with(options.also_drop)) continue;
    members.add_alias(name.substr(options.also_drop.size()), each);
  }
  view.publish(names, type.name, view.model.declaration(type).location, "enum",
               "enum_" + plan.name);
  view.plan.enums.push_back(std::move(plan));
}

Candidates gather(const Model& model, const EnumRule& rule) {
  Candidates found;
  for (const bindgen::Constant& constant : model.constants) {
    if (constant.is_integer) found.push_back({&constant, constant.value});
  }
  for (const Type& type : model.type_order) {
    if (!type.is(Type::Kind::Enum)) continue;
    std::ranges::move(members_of(model.enums.at(type.name)), std::back_inserter(found));
  }
  std::erase_if(found, [&](const Candidate& each) {
    const std::string& name = each.declaration->name;
    return !rule.members.match(name) || (rule.except.is_given() && rule.except.match(name));
  });
  return found;
}

void plan_group(View& view, const EnumRule& rule) {
  const Candidates candidates = gather(view.model, rule);
  if (candidates.empty()) return;
  view.context.note(rule);
  const std::string& name = rule.name.choices[0];
  const std::string& pattern = rule.members.choices[0];
  const std::string prefix =
      rule.drop.empty() ? pattern.substr(0, pattern.find_first_of("*?[")) : rule.drop;
  Enumeration plan{
      name, "The values named " + join(rule.members.choices, " or ") + " in C.",
      std::ranges::any_of(candidates, [](const auto& each) { return each.value[0] == '-'; }),
      rule.shows_name || options_for(view, name).shows_name};
  const size_t dropped = droppable(prefix, candidates);
  Members members(plan);
  for (const Candidate& each : candidates) {
    members.add(view.names.member(name, in_capitals(each.declaration->name.substr(dropped))), each);
  }
  view.publish({name}, pattern, rule.location, "enum", "enum_" + name);
  view.plan.enums.push_back(std::move(plan));
}

// Without an enum in C, there is one that a rule may gather, or else one of the success alone.
void plan_status_enum(View& view) {
  const bool has_own = view.context.category(view.api.status) == Category::Enum;
  const std::string name = view.plan.status_enum =
      has_own ? view.class_name(view.api.status) : "Status";
  if (std::ranges::count(view.plan.enums, name, &Enumeration::name) != 0) return;
  const int64_t success = view.api.successes[0];
  view.publish({name}, name, view.rule.location, "enum", "enum_" + name);
  view.plan.enums.push_back({.name = name,
                             .doc = "How a call ended.",
                             .is_signed = true,
                             .members = {{"SUCCESS", std::to_string(success), success}}});
}

}  // namespace

void plan_enums(View& view) {
  for (const Type& type : view.model.type_order) {
    if (view.context.category(type) != Category::Enum) continue;
    // A tag and its typedef are one class.
    const bool is_repeated = type.is(Type::Kind::Enum)
                                 ? view.context.usual_name(type) != type.name
                                 : view.model.typedefs.at(type.name).target.name == type.name;
    if (!is_repeated) plan_declared(view, type);
  }
  const std::vector<EnumRule>& rules = view.context.rules.enums;
  for (const EnumRule& rule : rules) {
    const auto makes_it = [&](const EnumRule& other) {
      return other.members.is_given() && other.surface.match(view.rule.module) &&
             other.name.choices == rule.name.choices;
    };
    if (!makes_it(rule)) continue;
    if (&*std::find_if(rules.rbegin(), rules.rend(), makes_it) == &rule) plan_group(view, rule);
  }
  plan_status_enum(view);
}

}  // namespace bindgen::surface
