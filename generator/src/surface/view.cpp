#include "surface/view.hpp"

#include <algorithm>
#include <array>

namespace bindgen::surface {
namespace {

using Kind = Codec::Kind;

Codec number_codec(const Type& number) {
  if (number.is(Type::Kind::Bool)) return {Kind::Bool, number.size, "", "bool | int", "bool"};
  if (number.is(Type::Kind::Floating)) return {Kind::Float, number.size, "", "float", "float"};
  return {number.is_signed ? Kind::Signed : Kind::Unsigned, number.size, "", "Integer", "int"};
}

// Compilers choose an unsigned type for most enums, but programs take them for ints.
bool fits_an_int(const Enum& enumeration) {
  return enumeration.underlying.is_signed ||
         std::ranges::all_of(enumeration.enumerators, [](const Enumerator& member) {
           return member.value >= 0 && member.value <= INT32_MAX;
         });
}

std::set<std::string> find_array_items(const Model& model, const api::Api& api) {
  std::set<std::string> items;
  for (const api::Function& function : api.functions) {
    for (const api::Parameter& parameter : function.parameters) {
      const auto* many = parameter.as<api::shape::Many>();
      if (many != nullptr && !many->is_lent) items.insert(model.resolve(*parameter.element).name);
    }
  }
  for (const auto& [record, fields] : api.fields) {
    for (const api::Field& field : fields) {
      using enum FieldRole;
      if (field.role != Array && field.role != List && field.role != FilledList &&
          field.role != LentList) {
        continue;
      }
      items.insert(model.resolve(model.resolve(field.declaration->type).target()).name);
    }
  }
  return items;
}

}  // namespace

uint32_t identity_of(std::string_view name) {
  uint32_t hash = 2166136261;  // FNV-1a.
  for (const char each : name) hash = (hash ^ static_cast<unsigned char>(each)) * 16777619;
  return hash | 1;  // Zero is that of structs.
}

std::string Codec::kind_name() const {
  static constexpr std::array kNames{"Signed", "Unsigned", "Float",   "Bool", "Enum",  "Cell",
                                     "Struct", "Record",   "Address", "Text", "Bytes", "Str"};
  return kNames.at(static_cast<size_t>(kind));
}

Code Codec::code() const {
  const std::string head = "Codec{Codec::Kind::" + (kind == Kind::Record ? "Struct" : kind_name()) +
                           ", " + std::to_string(size);
  if (kind == Kind::Enum) return head + ", nullptr, &enum_" + name + "}";
  return head + (name.empty() ? "" : ", &class_" + name) + "}";
}

View::View(Context& context, const api::Api& api, const SurfaceRule& rule, const Style& style)
    : context(context),
      model(context.model),
      api(api),
      rule(rule),
      choices(style.choices),
      names(context, rule, style),
      plan{rule.module, style.name},
      array_items_(find_array_items(model, api)) {
  for (const Type& type : model.type_order) {
    const Type resolved = model.resolve(type);
    if (resolved.is(Type::Kind::Pointer) && !resolved.target().is_const)
      writable_handles_.emplace(context.referent(type), type);
  }
}

std::string View::c_name(const Type& type) const {
  const Type resolved = model.resolve(type);
  if (has_records() && resolved.is(Type::Kind::Record)) return context.typedef_name(resolved.name);
  return type.is(Type::Kind::Pointer) ? context.usual_name(type) : type.name;
}

const ClassRule* View::class_rule(const Type& type) const {
  const std::string name = c_name(type);
  return context.last_match(context.rules.classes,
                            [&](const ClassRule& each) { return each.name.match(name); });
}

bool View::is_array_like(const Type& type) const {
  const ClassRule* found = class_rule(type);
  return found != nullptr && found->array_like ? *found->array_like
                                               : array_items_.contains(model.resolve(type).name);
}

std::string View::checked_forms(const Type& cell) const {
  using enum ClassRule::Holds;
  const ClassRule* found = class_rule(cell);
  const ClassRule::Holds holds = found != nullptr ? found->holds : Own;
  std::string name = found != nullptr && !found->base.empty() ? found->base : class_name(cell);
  if (const Type pointer = model.resolve(cell);
      pointer.is(Type::Kind::Pointer) && pointer.target().is_const) {
    const auto twin = writable_handles_.find(context.referent(cell));
    if (twin != writable_handles_.end() && class_name(twin->second) != name)
      name += " | " + class_name(twin->second);
  }
  return name +
         (holds == Stream         ? " | Stream"
          : holds == DeviceMemory ? " | Tensor"
                                  : "") +
         (holds == Number ? " | Integer" : " | PlainInt") + " | None";
}

// All names of a record are one class.
Names View::class_names(const Type& type) const {
  const Type resolved = model.resolve(type);
  const bool is_record = has_records() && resolved.is(Type::Kind::Record);
  return names.type(is_record ? context.typedef_name(resolved.name) : context.usual_name(type));
}

Codec View::codec(const Type& type) const {
  const Type resolved = model.resolve(type);
  const size_t size = resolved.size;
  switch (context.category(type)) {
    case Category::Number:
      return number_codec(resolved.is(Type::Kind::Enum) ? model.enums.at(resolved.name).underlying
                                                        : resolved);
    case Category::Text:
      if (choices.text == Choices::Text::Str) return {Kind::Str, size, "", "Text", "str"};
      return {raises() ? Kind::Bytes : Kind::Text, size, "", "Text", "bytes"};
    case Category::Enum: {
      const std::string name = class_name(type);
      if (choices.enums == Choices::Enums::Member) {
        return {Kind::Enum, size, name, name + (checks() ? " | PlainInt" : " | int"), name};
      }
      const bool is_signed = fits_an_int(model.enums.at(resolved.name));
      return {is_signed ? Kind::Signed : Kind::Unsigned, size, "", name + " | int", "int"};
    }
    case Category::Struct: {
      const std::string name = class_name(type);
      return {has_records() ? Kind::Record : Kind::Struct, size, name, name, name};
    }
    case Category::Cell:
      if (choices.handles == Choices::Handles::Class) {
        const std::string name = class_name(type);
        return {Kind::Cell, size, name, checks() ? checked_forms(type) : name + " | Integer | None",
                name};
      }
      if (context.is_integer(type)) return number_codec(resolved);
      return {Kind::Address, size, "", "Integer", "int"};
    default:
      return {Kind::Address, sizeof(void*), "", checks() ? "Address | Tensor" : "Address", "int"};
  }
}

std::string View::doc_of(const Type& type) const {
  using enum Type::Kind;
  std::string doc = whole_text(model.declaration(type).doc);
  if (!doc.empty() || !type.is(Typedef)) return doc;
  const Type& target = model.typedefs.at(type.name).target;
  return target.is(Typedef) || target.is(Record) || target.is(Enum) ? doc_of(target) : doc;
}

const Class& View::class_of(const Type& type) const {
  return *std::ranges::find(plan.classes, class_name(type), &Class::name);
}

void View::publish(const Names& python_names, const std::string& c_name, const Location& where) {
  for (const std::string& name : python_names) {
    if (!scope_.has(name)) plan.exports.push_back(name);
    scope_.add(name, c_name, where);
  }
}

void View::publish(const Names& python_names, const std::string& c_name, const Location& where,
                   const std::string& maker, const std::string& descriptor) {
  publish(python_names, c_name, where);
  for (const std::string& name : python_names) {
    plan.attributes.push_back(
        {name, maker, descriptor, name == python_names[0] ? "" : python_names[0]});
  }
}

}  // namespace bindgen::surface
