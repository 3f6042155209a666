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
                                   : "Extent{" + read(reach.operands.at(term.text)) + "}";
  }
  return code;
}

const Class* inspected_class(const View& view, const Type& declared) {
  const Type type = view.model.resolve(declared);
  if (!type.is(Type::Kind::Record)) return nullptr;
  const Class& found = view.class_of(type);
  return found.inspection.empty() ? nullptr : &found;
}

void inspect(const View& view, const api::Field& field, size_t index, Class& plan) {
  const bindgen::Field& declaration = *field.declaration;
  // Without a rule, nothing says which member of a union is in use.
  if (declaration.shares_storage && !field.when) return;
  const Code condition =
      field.when ? read(field.when->place) + " == " + std::to_string(field.when->value) : "";
  const auto add = [&](const char* method, std::vector<Code> arguments) {
    plan.inspection.emplace_back(Invoke{"inspector", method, std::move(arguments), condition});
  };
  if (field.reach) {
    add("buffer",
        {at(field.reach->pointer.offset), '"' + field.reach->name + '"', size_of(*field.reach)});
  }
  if (field.role == FieldRole::List && field.count != nullptr) {
    add("list", {"item", "fields_" + plan.name + "[" + std::to_string(index) + "]"});
  }
  const Type type = view.model.resolve(declaration.type);
  const bool is_array = field.role == FieldRole::Array;
  if (!is_array && field.role != FieldRole::Value) return;
  const Class* nested = inspected_class(view, is_array ? type.target() : type);
  for (size_t offset = 0; nested != nullptr && offset < type.size; offset += nested->size) {
    add("nested", {"class_" + nested->name, at(declaration.offset + offset)});
  }
}

void add_callback(View& view, const api::Field& field, Field& own, Class& plan) {
  const auto data = std::ranges::find(plan.fields, field.callback->user_data, &Field::name);
  if (plan.callback || data == plan.fields.end() || own.codec.kind != Codec::Kind::Cell) {
    throw Error(
        field.declaration->location,
        plan.name + " can have one callback, with a class and with user data that is not hidden");
  }
  plan.callback = {plan.name + "_" + own.name, view.model.spell(field.declaration->type),
                   own.offset, data->offset};
  own.accepts += " | " + plan_callback(view, *field.callback,
                                       {plan.callback->name, api::Lifetime::Kind::Until});
  own.returns += " | Any";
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
