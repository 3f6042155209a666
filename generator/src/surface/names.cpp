#include "surface/names.hpp"

#include <algorithm>

#include "base/identifiers.hpp"
#include "base/text.hpp"

namespace bindgen::surface {
namespace {

// Such as "_1" would be left with no name.
std::string snake_case(const std::string& name) {
  const std::string joined = join(words(name), "_");
  return is_identifier(joined) ? joined : name;
}

// Python's enum keeps "mro", _sunder_ and __dunder__ names for itself.
std::string member_identifier(const std::string& name) {
  const size_t leading = name.find_first_not_of('_');
  if (leading == std::string::npos) return name;
  const size_t trailing = name.size() - 1 - name.find_last_not_of('_');
  const bool is_reserved = name == "mro" || (leading == trailing && (leading == 1 || leading == 2));
  return is_reserved ? name + "_" : python_identifier(name);
}

std::string fill_stars(const std::string& pattern, const std::vector<std::string>& captured) {
  std::string name;
  auto next = captured.begin();
  for (const char character : pattern)
    name += character == '*' ? *next++ : std::string(1, character);
  return name;
}

// A name that the rule gives in full goes before its patterns.
std::optional<Names> apply(const RenameRule& rule, const std::string& name) {
  if (const auto found = rule.names.find(name); found != rule.names.end()) return found->second;
  for (const auto& [pattern, targets] : rule.names) {
    const auto captured = capture_stars(pattern, name);
    if (!captured) continue;
    Names names;
    for (const std::string& target : targets) {
      names.push_back(fill_stars(target, *captured));
      if (is_identifier(names.back())) continue;
      throw Error(rule.location, "'" + name + "' would be named '" + names.back() + "'");
    }
    return names;
  }
  return std::nullopt;
}

Names escaped(Names names, std::string (*escape)(const std::string&)) {
  for (std::string& name : names) name = escape(name);
  return names;
}

}  // namespace

bool Naming::is_snake_case() const { return style_.choices.names == Choices::Names::SnakeCase; }

std::string Naming::without_prefix(const std::string& name) const {
  const bool has_prefix = is_snake_case() && name.starts_with(surface_.prefix);
  const std::string rest = has_prefix ? name.substr(surface_.prefix.size()) : "";
  return is_identifier(rest) ? rest : name;
}

Names Naming::renamed(NameKind kind, const std::string& within, const std::string& name) const {
  Names names{name};
  for (const auto* rules : {&style_.renames, &context_.rules.renames}) {
    for (const RenameRule& rule : *rules) {
      if (rule.kind != kind || !rule.surface.match(surface_.module) || !rule.within.match(within)) {
        continue;
      }
      if (std::optional<Names> found = apply(rule, name)) {
        context_.note(rule);
        names = std::move(*found);
        if (kind == NameKind::Field && names.size() > 1) {
          throw Error(rule.location, "a field has only one name");
        }
      }
    }
  }
  return names;
}

Names Naming::function(const std::string& name) const {
  const std::string styled = is_snake_case() ? snake_case(without_prefix(name)) : name;
  return escaped(renamed(NameKind::Function, name, styled), python_identifier);
}

Names Naming::parameter(const std::string& function, const std::string& name) const {
  const std::string styled = is_snake_case() ? snake_case(name) : name;
  return escaped(renamed(NameKind::Parameter, function, styled), python_identifier);
}

// Classes and constants are named in Cython too, so they avoid its keywords as well.
Names Naming::type(const std::string& name) const {
  return escaped(renamed(NameKind::Class, name, without_prefix(name)), cython_identifier);
}

Names Naming::constant(const std::string& name) const {
  if (!name.starts_with(surface_.constant_prefix)) return {};
  const std::string rest = name.substr(surface_.constant_prefix.size());
  return escaped(renamed(NameKind::Constant, name, is_identifier(rest) ? rest : name),
                 cython_identifier);
}

std::string Naming::field(const std::string& owner, const std::string& name) const {
  const bool is_record = style_.choices.structs == Choices::Structs::Records;
  const std::string own =
      renamed(NameKind::Field, owner, is_record && is_snake_case() ? snake_case(name) : name)[0];
  // The class or its constructor has these already.
  const bool is_taken =
      is_record ? is_any_of(own, {"ptr", "from_ptr", "from_data", "from_buffer", "_data", "size"})
                : is_any_of(own, {"getPtr", "_ptr", "cls"});
  return is_taken ? own + "_" : python_identifier(own);
}

Names Naming::member(const std::string& owner, const std::string& name) const {
  return escaped(renamed(NameKind::Member, owner, name), member_identifier);
}

Names Naming::dtype(const std::string& owner) const {
  return renamed(NameKind::Constant, owner, snake_case(owner) + "_dtype");
}

Names Naming::exception(const std::string& member) const {
  std::string name;
  for (const std::string& word : words(member)) {
    if (!name.empty() || word != "error") name += upper_case(word.substr(0, 1)) + word.substr(1);
  }
  if (!is_identifier(name)) name.insert(0, "Status");
  return renamed(NameKind::Class, member, name.ends_with("Error") ? name : name + "Error");
}

void Scope::add(const std::string& name, const std::string& c_name, const Location& where) {
  const std::string& holder = c_names_.try_emplace(name, c_name).first->second;
  if (holder == c_name) return;
  throw Error(where, "'" + holder + "' and '" + c_name + "' would both be named '" + name + "'");
}

}  // namespace bindgen::surface
