#include "plan/context.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "plan/names.hpp"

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

Codec number_codec(const Type& number) {
  if (number.is(Kind::Bool)) return {"Bool", number.size, "", "bool | int", "bool"};
  if (number.is(Kind::Floating)) return {"Float", number.size, "", "float", "float"};
  return {number.is_signed ? "Signed" : "Unsigned", number.size, "", "Integer", "int"};
}

}  // namespace

bool is_unnamed(const Declaration& declaration) { return declaration.has_made_up_name; }

Context::Context(const Model& model, const Rules& rules) : model(model), rules(rules) {
  for (const Type& type : model.type_order) {
    types_by_name_[type.name] = &type;
    if (!type.is(Kind::Typedef) || model.typedefs.at(type.name).is_macro) continue;
    const Type& target = model.typedefs.at(type.name).target;
    if (target.is(Kind::Enum)) enum_classes_.try_emplace(target.name, type.name);
    if (target.is(Kind::Pointer) && target.target().is(Kind::Record)) {
      handle_classes_.try_emplace(target.target().name, type.name);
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
      return is_unnamed(model.enums.at(resolved.name)) ? Category::Number : Category::Enum;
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
      return handle_classes_.contains(target.name) ? Category::Cell : Category::Address;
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

bool Context::is_function_pointer(const Type& type) const {
  const Type resolved = model.resolve(type);
  return resolved.is(Kind::Pointer) && model.resolve(resolved.target()).is(Kind::Function);
}

std::string Context::class_name(const Type& type) const {
  if (type.is(Kind::Pointer)) return handle_classes_.at(type.target().name);
  const auto alias = type.is(Kind::Enum) ? enum_classes_.find(type.name) : enum_classes_.end();
  return python_class_name(rules.library, alias != enum_classes_.end() ? alias->second : type.name);
}

Codec Context::codec(const Type& type) const {
  const Type resolved = model.resolve(type);
  const Category found = category(type);
  if (found == Category::Number) {
    return number_codec(resolved.is(Kind::Enum) ? model.enums.at(resolved.name).underlying
                                                : resolved);
  }
  if (found == Category::Text) return {"Text", resolved.size, "", "Text", "bytes"};
  if (found == Category::Cell && rules.library.is_pythonic()) {
    if (is_integer(type)) return number_codec(resolved);
    return {"Address", resolved.size, "", "Integer", "int"};
  }
  if (found != Category::Enum && found != Category::Cell && found != Category::Struct) {
    return {"Address", sizeof(void*), "", "Address", "int"};
  }
  const std::string name = class_name(type);
  if (found == Category::Enum) return {"Enum", resolved.size, name, name + " | int", name};
  if (found == Category::Struct) return {"Struct", resolved.size, name, name, name};
  return {"Cell", resolved.size, name, name + " | Integer | None", name};
}

std::optional<Type> Context::find_type(std::string_view spelling) const {
  spelling = trim(spelling);
  if (spelling.ends_with('*')) {
    std::optional<Type> target = find_type(spelling.substr(0, spelling.size() - 1));
    if (!target) return std::nullopt;
    target->is_const = target->name == "char";
    return pointer_to(*target);
  }
  static const std::vector<Type> kBuiltins{Type{},
                                           builtin<bool>("bool"),
                                           builtin<char>("char"),
                                           builtin<int>("int"),
                                           builtin<unsigned>("unsigned int"),
                                           builtin<long long>("long long"),
                                           builtin<unsigned long long>("unsigned long long"),
                                           builtin<size_t>("size_t"),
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
