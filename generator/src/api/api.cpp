#include "api/api.hpp"

#include <algorithm>
#include <climits>

#include "api/fields.hpp"
#include "api/functions.hpp"
#include "api/operands.hpp"
#include "api/status.hpp"
#include "api/values.hpp"
#include "base/text.hpp"

namespace bindgen::api {
namespace {

Layout plan_layout(const Model& model, const Type& type) {
  const Record& record = model.records.at(type.name);
  Layout plan{record.name,   record.is_nested ? "" : model.spell(type),
              record.parent, record.parent_field,
              record.size,   record.alignment};
  for (const auto& field : record.fields) {
    if (field.bits == 0) plan.offsets.emplace_back(field.name, field.offset);
  }
  return plan;
}

void plan_records(Context& context, Api& api) {
  for (const Type& type : context.model.type_order) {
    if (!type.is(Type::Kind::Record) || context.category(type) != Category::Struct) continue;
    const Record& record = context.model.records.at(type.name);
    api.fields[record.name] = plan_fields(context, record);
    if (record.is_nested ? !record.parent.empty() : !record.has_made_up_name) {
      api.layouts.push_back(plan_layout(context.model, type));
    }
  }
  std::ranges::reverse(api.layouts);  // A nested type is named through its parent.
}

Constant converted(const Context& context, const ConstantRule& rule, Constant constant,
                   const std::string& name) {
  const std::string& spelling = rule.types.at(name);
  const std::optional<Type> type = context.find_type(spelling);
  if (!constant.is_integer) {
    throw Error(rule.location, "'" + constant.declaration.name + "' is no integer");
  }
  if (!type || !context.is_integer(*type) || context.model.resolve(*type).is_signed) {
    throw Error(rule.location, "'" + spelling + "' is no unsigned integer type");
  }
  const uint64_t mask = UINT64_MAX >> (CHAR_BIT * (sizeof(uint64_t) - type->size));
  constant.declaration.name = name;
  constant.unconverted = constant.value;
  constant.value = std::to_string(*parse_integer(constant.value) & mask);
  return constant;
}

void plan_constants(Context& context, Api& api) {
  for (const bindgen::Constant& constant : context.model.constants) {
    const ConstantRule* rule = context.last_match(
        context.rules.constants,
        [&](const ConstantRule& rule) { return rule.name.match(constant.name); });
    Constant plan{static_cast<const Declaration&>(constant), constant.value, constant.is_integer};
    if (rule != nullptr && rule->value) plan.value = std::to_string(*rule->value);
    if (rule == nullptr || rule->types.empty()) {
      api.constants.push_back(plan);
      continue;
    }
    for (const auto& [name, type] : rule->types) {
      api.constants.push_back(converted(context, *rule, plan, name));
    }
  }
  for (const Type& type : context.model.type_order) {
    if (!type.is(Type::Kind::Enum) || context.category(type) != Category::Number) continue;
    for (const Enumerator& member : context.model.enums.at(type.name).enumerators) {
      // A macro of the same name hides it.
      if (std::ranges::count(context.model.constants, member.name, &Declaration::name) != 0)
        continue;
      api.constants.push_back(
          {static_cast<const Declaration&>(member), std::to_string(member.value)});
    }
  }
}

}  // namespace

const Parameter& Function::parameter(const std::string& wanted) const {
  return *std::ranges::find(parameters, wanted, &Parameter::name);
}

void add_shared_twins(const Library& library, Model& model) {
  for (const auto& [name, original] : library.from_shared) {
    const bindgen::Function* found = model.find_function(original);
    if (found == nullptr) throw Error(library.location, "there is no function '" + original + "'");
    bindgen::Function twin = *found;
    twin.name = name;
    twin.doc.summary = "Calls " + original + " in the shared library that is installed here.";
    twin.doc.details = "Raises a RuntimeError where there is none.";
    model.functions.push_back(std::move(twin));
  }
}

Api plan_api(Context& context) {
  Api api;
  plan_status(context, api);
  plan_records(context, api);
  plan_constants(context, api);
  api.value_tables = plan_value_tables(context);
  api.element_tables = plan_element_tables(context);
  plan_functions(context, api);
  return api;
}

}  // namespace bindgen::api
