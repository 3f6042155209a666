// Plans what a struct's pointers need beyond being read and written.

#include <algorithm>

#include "base/text.hpp"
#include "surface/parts.hpp"

namespace bindgen::surface {
namespace {

Code at(size_t offset) { return "item + " + std::to_string(offset); }

Code read(const api::Place& place) {
  return "load_integer(" + at(place.offset) + ", " + std::to_string(place.size) + ", false)";
}

Code size_of(const api::Reach& reach) {
  Code code;
  for (const api::Term& term : reach.count) {
    using enum api::Term::Kind;
    code += term.kind == Operator  ? " " + term.text + " "
            : term.kind == Integer ? "Extent{" + term.text + "}"
            : !reach.operands.contains(term.text) && reach.array
                ? "element_size_of(" + read(*reach.array) + ")"
                : "Extent{" + read(reach.operands.at(term.text)) + "}";
  }
  return code;
}

void inspect(View& view, const api::Field& field, size_t index, Class& plan) {
  const Field& own = plan.fields[index];
  const Type type = view.model.resolve(field.declaration->type);
  const Type item = field.role == FieldRole::Array ? view.model.resolve(type.target()) : type;
  const bool has_structs = !own.codec.name.empty() && item.is(Type::Kind::Record);
  const Code condition =
      field.when ? read(field.when->place) + " == " + std::to_string(field.when->value) : "";
  // Only what is held for the pointer is measured, so this needs no word on a union's member.
  if (const std::optional<api::Reach>& reach = field.reach) {
    const Code pointer = at(reach->pointer.offset);
    plan.inspection.emplace_back(Invoke{
        "inspector",
        "buffer",
        {pointer, '"' + reach->name + '"', size_of(*reach), reach->is_written ? "true" : "false"},
        (field.when ? condition + " && " : "") + "inspector.holds(" + pointer + ")"});
    view.plan.uses_driver |= reach->array.has_value();
  }
  // Without a rule, nothing says which member of a union is in use.
  const bool is_in_doubt =
      field.declaration->shares_storage && !field.when &&
      (has_structs || own.length == 0 || !own.counter || field.count->shares_storage);
  if (!is_in_doubt && (own.counter || (has_structs && !view.class_of(item).inspection.empty()))) {
    plan.inspection.emplace_back(
        Invoke{"inspector",
               "field",
               {"item", "fields_" + plan.name + "[" + std::to_string(index) + "]"},
               condition});
  }
}

void add_callback(View& view, const api::Field& field, Field& own, Class& plan) {
  const auto data = std::ranges::find(plan.fields, field.callback->user_data, &Field::name);
  if (plan.callback || data == plan.fields.end() || field.role > FieldRole::Address ||
      data->role != name_of(FieldRole::Address)) {
    throw Error(
        field.declaration->location,
        plan.name + " can have one callback, which like its user data must be a plain pointer");
  }
  plan.callback = {plan.name + "_" + own.name, view.model.spell(field.declaration->type),
                   own.offset, data->offset};
  own.accepts += " | " + plan_callback(view, *field.callback,
                                       {plan.callback->name, api::Lifetime::Kind::Until});
  own.returns += " | Any";
  own.callback = data->callback = plan.callback->name;
  data->accepts = "object";
  data->returns += " | Any";
}

}  // namespace

void plan_pointers(View& view, const Record& record, Class& plan) {
  size_t index = 0;
  for (const api::Field& field : view.api.fields.at(record.name)) {
    if (field.role == FieldRole::Hidden) continue;
    inspect(view, field, index, plan);
    if (field.callback) add_callback(view, field, plan.fields[index], plan);
    ++index;
  }
}

std::string plan_callback(View& view, const api::Callback& callback, CallbackType type) {
  using Form = api::CallbackArgument::Form;
  Names annotations;
  for (const auto& [form, given] : callback.arguments) {
    type.arguments.push_back(
        {form, form == Form::UserData    ? Codec{Codec::Kind::Address, 0, "", "", "Any"}
               : form == Form::SizedText ? Codec{Codec::Kind::Text, given.size, "", "", "bytes"}
                                         : view.codec(given)});
    annotations.push_back(type.arguments.back().codec.returns);
  }
  if (!callback.result.is(Type::Kind::Void)) type.result = view.codec(callback.result);
  const std::string result = !type.result                             ? "object"
                             : type.result->kind == Codec::Kind::Enum ? "int"
                                                                      : type.result->returns;
  view.plan.callback_types.push_back(std::move(type));
  return "Callable[[" + join(annotations, ", ") + "], " + result + "]";
}

}  // namespace bindgen::surface
