#include "api/context.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace bindgen {
namespace {

using Kind = Type::Kind;

template <typename Number>
Type builtin(const char* name) {
  const Kind kind = std::is_same_v<Number, bool> ? Kind::Bool
                    : std::is_integral_v<Number> ? Kind::Integer
                                                 : Kind::Floating;
  return {
      .kind = kind, .name = name, .is_signed = std::is_signed_v<Number>, .size = sizeof(Number)};
}

}  // namespace

Context::Context(const Model& model, const Rules& rules) : model(model), rules(rules) {
  for (const Type& type : model.type_order) {
    types_by_name_[type.name] = &type;
    if (!type.is(Kind::Typedef) || model.typedefs.at(type.name).is_macro) continue;
    const Type& target = model.typedefs.at(type.name).target;
    if (target.is(Kind::Enum)) enum_typedefs_.try_emplace(target.name, type.name);
    if (target.is(Kind::Record)) record_typedefs_[target.name] = type.name;
    if (target.is(Kind::Pointer) && target.target().is(Kind::Record)) {
      handle_typedefs_.try_emplace(target.target().name, type.name);
    }
  }
  for (const ClassRule& rule : rules.classes) {
    if (rule.borrowed_type.empty()) continue;
    std::optional<Type> type = find_type(rule.borrowed_type);
    if (!type || !type->is(Kind::Integer)) {
      throw Error(rule.location, "'" + rule.borrowed_type + "' is no integer type");
    }
    type->name = rule.name.choices.front();
    if (!model.typedefs.contains(type->name)) borrowed.push_back(*type);
  }
}

Category Context::category(const Type& type) const {
  const Type resolved = model.resolve(type);
  const bool is_typedef = type.is(Kind::Typedef);
  switch (resolved.kind) {
    case Kind::Void: return Category::Void;
    case Kind::Integer:
      return is_typedef || std::ranges::count(borrowed, type.name, &Type::name) != 0
                 ? Category::Cell
                 : Category::Number;
    case Kind::Enum:
      return model.enums.at(resolved.name).has_made_up_name ? Category::Number : Category::Enum;
    case Kind::Record:
      return model.records.at(resolved.name).complete ? Category::Struct : Category::Opaque;
    case Kind::Array: return Category::Array;
    case Kind::Function: return Category::Opaque;
    case Kind::Pointer: break;
    default: return Category::Number;
  }
  if (is_typedef) return Category::Cell;
  const Type& target = resolved.target();
  switch (category(target)) {
    case Category::Void: return Category::Address;
    case Category::Opaque:
      return handle_typedefs_.contains(target.name) ? Category::Cell : Category::Address;
    default: return target.is_const && target.name == "char" ? Category::Text : Category::Pointer;
  }
}

bool Context::is_value(const Type& type) const {
  const Category found = category(type);
  return found > Category::Void && found <= Category::Text;
}

bool Context::is_integer(const Type& type) const { return model.resolve(type).is(Kind::Integer); }

bool Context::is_char(const Type& type) const {
  return type.is(Kind::Integer) && is_any_of(type.name, {"char", "unsigned char"});
}

bool Context::is_wide_text(const Type& type) const {
  return type.is(Kind::Pointer) && type.target().is_const && type.target().name == "wchar_t";
}

std::string Context::referent(const Type& handle) const {
  const Type resolved = model.resolve(handle);
  const Type target = resolved.is(Kind::Pointer) ? model.resolve(resolved.target()) : Type{};
  return target.is(Kind::Record) ? target.name : handle.name;
}

bool Context::is_function_pointer(const Type& type) const {
  const Type resolved = model.resolve(type);
  return resolved.is(Kind::Pointer) && model.resolve(resolved.target()).is(Kind::Function);
}

std::string Context::usual_name(const Type& type) const {
  if (type.is(Kind::Pointer)) return handle_typedefs_.at(type.target().name);
  // A typedef that repeats an enum's tag is one more way to write that.
  const bool is_tag = model.resolve(type).is(Kind::Enum) && model.resolve(type).name == type.name;
  const auto alias = is_tag ? enum_typedefs_.find(type.name) : enum_typedefs_.end();
  return alias != enum_typedefs_.end() ? alias->second : type.name;
}

std::string Context::typedef_name(const std::string& record) const {
  const auto alias = record_typedefs_.find(record);
  return alias != record_typedefs_.end() ? alias->second : record;
}

std::string Context::compact_spelling(const Type& type) const {
  if (type.is(Kind::Array)) return compact_spelling(type.target()) + "[]";
  std::string spelling = model.spell(type);
  for (const std::string_view keyword : {"struct ", "union ", "enum "}) {
    if (const size_t at = spelling.find(keyword); at != std::string::npos) {
      spelling.erase(at, keyword.size());
    }
  }
  std::erase(spelling, ' ');
  return spelling;
}

std::optional<int64_t> Context::find_integer(const std::string& text) const {
  if (!is_identifier(text)) return parse_integer(text);
  const auto constant = std::ranges::find(model.constants, text, &Constant::name);
  if (constant != model.constants.end()) return parse_integer(constant->value);
  for (const auto& [name, enumeration] : model.enums) {
    const auto member = std::ranges::find(enumeration.enumerators, text, &Enumerator::name);
    if (member != enumeration.enumerators.end()) return member->value;
  }
  return std::nullopt;
}

std::optional<Type> Context::find_type(std::string_view spelling) const {
  spelling = trim(spelling);
  if (spelling.ends_with('*')) {
    std::optional<Type> target = find_type(spelling.substr(0, spelling.size() - 1));
    if (!target) return std::nullopt;
    target->is_const = target->name == "char";
    return pointer_to(*target);
  }
  if (spelling == "long" || spelling == "unsigned long") {
    return Type{.kind = Kind::Integer,
                .name = std::string(spelling),
                .is_signed = spelling == "long",
                .size = model.long_size};
  }
  static const std::vector<Type> kBuiltins{Type{},
                                           builtin<bool>("bool"),
                                           builtin<char>("char"),
                                           builtin<signed char>("signed char"),
                                           builtin<unsigned char>("unsigned char"),
                                           builtin<short>("short"),
                                           builtin<unsigned short>("unsigned short"),
                                           builtin<int>("int"),
                                           builtin<unsigned>("unsigned"),
                                           builtin<unsigned>("unsigned int"),
                                           builtin<long long>("long long"),
                                           builtin<unsigned long long>("unsigned long long"),
                                           builtin<size_t>("size_t"),
                                           builtin<int8_t>("int8_t"),
                                           builtin<int16_t>("int16_t"),
                                           builtin<int32_t>("int32_t"),
                                           builtin<int64_t>("int64_t"),
                                           builtin<uint8_t>("uint8_t"),
                                           builtin<uint16_t>("uint16_t"),
                                           builtin<uint32_t>("uint32_t"),
                                           builtin<uint64_t>("uint64_t"),
                                           builtin<float>("float"),
                                           builtin<double>("double")};
  if (const auto found = types_by_name_.find(spelling); found != types_by_name_.end()) {
    return *found->second;
  }
  for (const std::vector<Type>* types : {&kBuiltins, &borrowed}) {
    const auto found = std::ranges::find(*types, spelling, &Type::name);
    if (found != types->end()) return *found;
  }
  return std::nullopt;
}

}  // namespace bindgen
