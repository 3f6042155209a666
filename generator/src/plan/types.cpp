#include "plan/types.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "plan/fields.hpp"
#include "plan/names.hpp"

namespace bindgen {
namespace {

using Kind = Type::Kind;

// The declaration's own comment, or that of the type that it names.
std::string type_doc(const Model& model, const Type& type) {
  std::string doc = whole_text(model.declaration(type).doc);
  if (!doc.empty() || !type.is(Kind::Typedef)) return doc;
  const Type& target = model.typedefs.at(type.name).target;
  const bool is_named =
      target.is(Kind::Typedef) || target.is(Kind::Record) || target.is(Kind::Enum);
  return is_named ? type_doc(model, target) : doc;
}

EnumPlan plan_enum(const Context& context, const Type& type) {
  const Enum& enumeration = context.model.enums.at(context.model.resolve(type).name);
  EnumPlan plan{context.class_name(type), type_doc(context.model, type),
                enumeration.underlying.is_signed};
  const std::vector<std::string> names = python_member_names(context.rules.library, enumeration);
  Scope scope;
  for (size_t index = 0; index < names.size(); ++index) {
    const Enumerator& member = enumeration.enumerators[index];
    scope.add(names[index], member.name, member.location);
    plan.members.push_back({names[index], member.value, whole_text(member.doc)});
  }
  return plan;
}

ClassPlan plan_class(Context& context, const Type& type) {
  const Type resolved = context.model.resolve(type);
  ClassPlan plan{.name = context.class_name(type),
                 .kind = resolved.is_signed ? "Signed" : "Unsigned",
                 .size = resolved.size,
                 .alignment = resolved.size,
                 .is_function_pointer = context.is_function_pointer(type),
                 .borrowed = type.is(Kind::Integer)};
  if (!plan.borrowed) {
    plan.deprecated = context.model.declaration(type).deprecated;
    plan.doc = type_doc(context.model, type);
  }
  if (resolved.is(Kind::Pointer)) plan.kind = "Handle";
  if (resolved.is(Kind::Record)) {
    const Record& record = context.model.records.at(resolved.name);
    plan.kind = "Struct";
    plan.alignment = record.alignment;
    if (type.is(Kind::Typedef)) {
      plan.base = context.class_name(context.model.typedefs.at(type.name).target);
    } else {
      plan.fields = plan_fields(context, record);
      plan.initial = plan_initial_values(context, record);
    }
  }
  const ClassRule* rule = context.last_match(
      context.rules.classes, [&](const ClassRule& rule) { return rule.name.match(type.name); });
  if (rule == nullptr) return plan;
  if (plan.kind == "Struct") throw Error(rule->location, "'" + type.name + "' is not a handle");
  plan.stream_protocol = rule->stream_protocol;
  if (const size_t dot = rule->base.rfind('.'); dot != std::string::npos) {
    plan.base_module = rule->base.substr(0, dot);
    plan.base = rule->base.substr(dot + 1);
  }
  return plan;
}

LayoutPlan plan_layout(const Model& model, const Type& type) {
  const Record& record = model.records.at(type.name);
  LayoutPlan plan{record.name,   record.is_nested ? "" : model.spell(type),
                  record.parent, record.parent_field,
                  record.size,   record.alignment};
  for (const Field& field : record.fields) plan.offsets.emplace_back(field.name, field.offset);
  return plan;
}

// A typedef that repeats its struct's or its enum's name is the same class.
bool repeats_a_name(const Context& context, const Type& type) {
  if (type.is(Kind::Enum)) {
    return context.class_name(type) != python_class_name(context.rules.library, type.name);
  }
  return type.is(Kind::Typedef) && context.model.typedefs.at(type.name).target.name == type.name;
}

void plan_constants(Context& context, Scope& module, Plan& plan) {
  for (const Constant& constant : context.model.constants) {
    const ConstantRule* rule = context.last_match(
        context.rules.constants,
        [&](const ConstantRule& rule) { return rule.name.match(constant.name); });
    module.add(cython_identifier(constant.name), constant.name, constant.location);
    plan.constants.push_back({cython_identifier(constant.name),
                              rule != nullptr ? std::to_string(rule->value) : constant.value,
                              constant.is_integer});
  }
  for (const Type& type : context.model.type_order) {
    if (!type.is(Kind::Enum) || context.category(type) != Category::Number) continue;
    for (const Enumerator& member : context.model.enums.at(type.name).enumerators) {
      module.add(cython_identifier(member.name), member.name, member.location);
      plan.constants.push_back({cython_identifier(member.name), std::to_string(member.value)});
    }
  }
}

void check_function_names(Context& context, Scope& module) {
  const Library& library = context.rules.library;
  for (const Function& function : context.model.functions) {
    const FunctionRule* rule = context.last_match(
        context.rules.functions,
        [&](const FunctionRule& rule) { return rule.name.match(function.name); });
    if (rule != nullptr && !rule->skip.empty()) continue;
    module.add(python_function_name(library, function.name), function.name, function.location);
    Scope parameters;
    for (const Parameter& parameter : function.parameters) {
      parameters.add(python_parameter_name(library, parameter.name), parameter.name,
                     function.location);
    }
  }
}

}  // namespace

void plan_types(Context& context, Plan& plan) {
  Scope module;
  for (const Type& type : context.model.type_order) {
    const Category category = context.category(type);
    if (category == Category::Struct && type.is(Kind::Record)) {
      const Record& record = context.model.records.at(type.name);
      if (record.is_nested ? !record.parent.empty() : !is_unnamed(record)) {
        plan.layouts.push_back(plan_layout(context.model, type));
      }
    }
    if (repeats_a_name(context, type)) continue;
    if (category == Category::Enum) {
      plan.enums.push_back(plan_enum(context, type));
    } else if (category == Category::Struct ||
               (category == Category::Cell && !context.rules.library.is_pythonic())) {
      plan.classes.push_back(plan_class(context, type));
    } else {
      continue;
    }
    module.add(context.class_name(type), type.name, context.model.declaration(type).location);
  }
  for (const Type& type : context.borrowed) plan.classes.push_back(plan_class(context, type));
  std::ranges::reverse(plan.layouts);  // A nested type is named through its parent.
  plan_constants(context, module, plan);
  check_function_names(context, module);
}

}  // namespace bindgen
