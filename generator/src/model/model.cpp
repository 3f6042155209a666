#include "model/model.hpp"

#include "base/text.hpp"

namespace bindgen {

namespace {

using Kind = Type::Kind;

std::string spaced(const std::string& declarator) {
  return !declarator.empty() && is_word_character(declarator[0]) ? " " + declarator : declarator;
}

}  // namespace

Type Model::resolve(const Type& type) const {
  if (!type.is(Kind::Typedef)) return type;
  Type resolved = resolve(typedefs.at(type.name).target);
  resolved.is_const |= type.is_const;
  return resolved;
}

const Declaration& Model::declaration(const Type& named) const {
  if (named.is(Kind::Enum)) return enums.at(named.name);
  if (named.is(Kind::Record)) return records.at(named.name);
  return typedefs.at(named.name);
}

const Function* Model::find_function(const std::string& name) const {
  for (; indexed_functions_ < functions.size(); ++indexed_functions_) {
    function_positions_.try_emplace(functions[indexed_functions_].name, indexed_functions_);
  }
  const auto found = function_positions_.find(name);
  return found == function_positions_.end() ? nullptr : &functions[found->second];
}

std::string Model::spell(const Type& type, const std::string& declarator) const {
  return spell_with(type, declarator, [&](const Type& named) {
    if (named.is(Kind::Enum) && enums.at(named.name).has_tag) return "enum " + named.name;
    if (!named.is(Kind::Record) || !records.at(named.name).has_tag) return named.name;
    return (records.at(named.name).is_union ? "union " : "struct ") + named.name;
  });
}

std::string spell_with(const Type& type, const std::string& declarator, const Namer& namer) {
  if (type.is(Kind::Pointer)) {
    const std::string inner = (type.is_const ? "* const" : "*") + spaced(declarator);
    const bool binds_loosely = type.target().is(Kind::Function) || type.target().is(Kind::Array);
    return spell_with(type.target(), binds_loosely ? "(" + inner + ")" : inner, namer);
  }
  if (type.is(Kind::Array)) {
    return spell_with(type.target(), declarator + "[" + std::to_string(type.length) + "]", namer);
  }
  if (type.is(Kind::Function)) {
    std::vector<std::string> parameters;
    for (size_t index = 1; index < type.parts.size(); ++index) {
      parameters.push_back(spell_with(type.parts[index], "", namer));
    }
    return spell_with(type.target(), declarator + "(" + join(parameters, ", ") + ")", namer);
  }
  return (type.is_const ? "const " : "") + namer(type) + spaced(declarator);
}

std::string unmarked(std::string text) {
  std::erase(text, '`');
  return text;
}

std::string whole_text(const Doc& doc) {
  return std::string(trim(doc.summary + "\n\n" + doc.details));
}

Type pointer_to(Type target) {
  return {.kind = Kind::Pointer, .size = sizeof(void*), .parts = {std::move(target)}};
}

Type without_const(Type type) {
  type.is_const = false;
  return type;
}

Type function_type(const Function& function) {
  Type type{.kind = Kind::Function, .parts = {function.result}};
  for (const Parameter& parameter : function.parameters) type.parts.push_back(parameter.type);
  return type;
}

}  // namespace bindgen
