#include "plan/fields.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "plan/names.hpp"
#include "plan/shapes.hpp"

namespace bindgen {
namespace {

using Kind = Type::Kind;

const FieldRule* rule_for(Context& context, const Record& record, const Field& field) {
  return context.last_match(context.rules.fields, [&](const FieldRule& rule) {
    return rule.record.match(record.name) && rule.name.match(field.name);
  });
}

// The field that counts a list: the one that a rule names, or the struct's only count.
const Field* count_field(const Context& context, const Record& record, const FieldRule* rule) {
  const bool is_named = rule != nullptr && !rule->count.empty();
  std::vector<const Field*> found;
  for (const Field& field : record.fields) {
    if (!context.is_integer(field.type)) continue;
    if (is_named ? field.name == rule->count : names_a_count(field.name)) found.push_back(&field);
  }
  if (is_named && found.empty()) {
    throw Error(rule->location, record.name + " has no integer field '" + rule->count + "'");
  }
  return found.size() == 1 ? found.front() : nullptr;
}

std::optional<FieldRole> role_by_shape(const Context& context, const Record& record,
                                       const Field& field) {
  const Type type = context.model.resolve(field.type);
  switch (context.category(field.type)) {
    case Category::Address:
    case Category::Text: return FieldRole::Address;
    case Category::Array:
      if (context.is_char(type.target())) return FieldRole::Bytes;
      return context.is_value(type.target()) ? FieldRole::Array : FieldRole::Bytes;
    case Category::Pointer:
      if (!context.is_value(type.target()) || !suggests_many(field.name, whole_text(field.doc)) ||
          count_field(context, record, nullptr) == nullptr) {
        return std::nullopt;
      }
      return FieldRole::List;
    default: return FieldRole::Value;
  }
}

bool fits(const Context& context, FieldRole role, const Type& declared) {
  const Type type = context.model.resolve(declared);
  switch (role) {
    case FieldRole::Value:
      return context.is_value(declared) && context.category(declared) < Category::Address;
    case FieldRole::Address:
    case FieldRole::KernelArguments: return type.is(Kind::Pointer);
    case FieldRole::Bytes:
    case FieldRole::HexBytes:
    case FieldRole::Text: return type.is(Kind::Array);
    case FieldRole::Array: return type.is(Kind::Array) && context.is_value(type.target());
    case FieldRole::List:
    case FieldRole::LentList: return type.is(Kind::Pointer) && context.is_value(type.target());
    case FieldRole::Hidden: break;
  }
  return true;
}

// A `const char*` in a struct may not point at text, so it is never followed.
Codec stored_codec(const Context& context, const Type& type) {
  return context.codec(context.category(type) == Category::Text ? pointer_to({}) : type);
}

void describe(const Context& context, const Field& field, FieldPlan& plan) {
  const Type type = context.model.resolve(field.type);
  switch (plan.role) {
    case FieldRole::Value:
    case FieldRole::Address:
    case FieldRole::KernelArguments:
      plan.codec = context.codec(plan.role == FieldRole::Value ? field.type : pointer_to({}));
      plan.accepts =
          plan.role == FieldRole::KernelArguments ? "KernelArguments" : plan.codec.accepts;
      plan.returns = plan.codec.returns;
      return;
    case FieldRole::Array:
    case FieldRole::List:
    case FieldRole::LentList:
      plan.codec = stored_codec(context, type.target());
      plan.length = type.length;
      plan.accepts = plan.role == FieldRole::LentList ? "" : "Sequence[" + plan.codec.accepts + "]";
      if (plan.role == FieldRole::List) plan.accepts += " | None";
      plan.returns = "list[" + plan.codec.returns + "]";
      return;
    default:
      plan.codec = {"Unsigned", 1};
      plan.length = type.size;
      plan.accepts = plan.role == FieldRole::Text ? "Text" : "Buffer | Sequence[int]";
      plan.returns = "bytes";
  }
}

FieldRole decide(Context& context, const Record& record, const Field& field,
                 const FieldRule* rule) {
  if (rule != nullptr && rule->role) {
    if (fits(context, *rule->role, field.type)) return *rule->role;
    throw Error(rule->location, "the role '" + std::string(name_of(*rule->role)) +
                                    "' does not fit " + record.name + "'s field " +
                                    context.model.spell(field.type, field.name));
  }
  if (const auto role = role_by_shape(context, record, field)) return *role;
  context.undecided.push_back(
      {field.location, record.name + "." + field.name,
       "nothing tells how many items this field points at, so it is a raw address",
       "[[field]]\nstruct = \"" + record.name + "\"\nname = \"" + field.name +
           "\"\nrole = \"address\"  # or \"list\", with the field that is its count\n"});
  return FieldRole::Address;
}

}  // namespace

std::vector<FieldPlan> plan_fields(Context& context, const Record& record) {
  std::vector<FieldPlan> plans;
  Scope scope;
  for (const Field& field : record.fields) {
    const FieldRule* rule = rule_for(context, record, field);
    FieldPlan plan{field.name, python_field_name(field.name), decide(context, record, field, rule),
                   field.offset};
    if (plan.role == FieldRole::Hidden) continue;
    scope.add(plan.python_name, field.name, field.location);
    describe(context, field, plan);
    plan.doc = whole_text(field.doc);
    const bool is_list = plan.role == FieldRole::List || plan.role == FieldRole::LentList;
    if (is_list && (rule == nullptr || !rule->role || !rule->count.empty())) {
      const Field& count = *count_field(context, record, rule);
      plan.count = count.name;
      plan.count_offset = count.offset;
      plan.count_size = count.type.size;
    }
    if (plan.role == FieldRole::LentList && plan.count.empty()) {
      throw Error(rule->location, "the role 'lent_list' needs a 'count'");
    }
    plans.push_back(std::move(plan));
  }
  return plans;
}

std::vector<InitialValue> plan_initial_values(Context& context, const Record& record) {
  std::vector<InitialValue> values;
  for (const Field& field : record.fields) {
    if (field.shares_storage) continue;
    const Type type = context.model.resolve(field.type);
    if (const FieldRule* rule = rule_for(context, record, field);
        rule != nullptr && rule->initial != 0) {
      if (!type.is(Kind::Integer)) throw Error(rule->location, "'initial' needs an integer field");
      values.push_back({field.offset, type.size, rule->initial});
    }
    if (!type.is(Kind::Record)) continue;
    for (InitialValue nested : plan_initial_values(context, context.model.records.at(type.name))) {
      nested.offset += field.offset;
      values.push_back(nested);
    }
  }
  return values;
}

}  // namespace bindgen
