// Plans how Python reads and writes the fields of a struct's class.

#include <algorithm>

#include "surface/parts.hpp"

namespace bindgen::surface {
namespace {

using enum FieldRole;

// A `const char*` in a struct may not point at text, so only a rule has it followed.
Codec stored_codec(const View& view, const Type& type) {
  return view.codec(view.context.category(type) == Category::Text ? pointer_to({}) : type);
}

bool is_signed(const Model& model, const Type& declared) {
  const Type type = model.resolve(declared);
  return (type.is(Type::Kind::Enum) ? model.enums.at(type.name).underlying : type).is_signed;
}

void set_types(Field& plan, std::string accepts, std::string returns) {
  plan.accepts = std::move(accepts);
  plan.returns = std::move(returns);
}

bool is_list(FieldRole role) { return role == List || role == FilledList || role == LentList; }

// Its codec is that of an item, where there are several.
void lay_out(const View& view, const api::Field& field, Field& plan) {
  const Type& declared = field.declaration->type;
  const Type type = view.model.resolve(declared);
  // A record never shows more than a list's count.
  plan.role = name_of(field.role == List && view.has_records() ? FilledList : field.role);
  if (field.role == Value) {
    plan.codec = view.codec(declared);
  } else if (field.role == Address || field.role == KernelArguments || field.role == TextPointer) {
    plan.codec = view.codec(pointer_to({}));
  } else if ((field.role == Array || is_list(field.role)) && !type.target().is(Type::Kind::Void)) {
    plan.codec = stored_codec(view, type.target());
    plan.length = type.length;
  } else {
    plan.codec = {Codec::Kind::Unsigned, 1};
    plan.length = is_list(field.role) ? 0 : type.size;
  }
}

// How several numbers, handles or structs look.
void describe_items(const View& view, const api::Field& field, Field& plan) {
  const Codec& codec = plan.codec;
  const bool are_records = codec.kind == Codec::Kind::Record;
  plan.show = field.role == Array && !view.has_records() ? "show_copies" : "show_items";
  set_types(plan, "Sequence[" + codec.accepts + "]", "list[" + codec.returns + "]");
  if (view.has_records()) plan.accepts.insert(0, (are_records ? codec.name : "Buffer") + " | ");
  if (view.has_records() && !are_records) {
    plan.show = "show_numbers";
    plan.returns = "NDArray";
  } else if (are_records &&
             view.is_array_like(view.model.resolve(field.declaration->type).target())) {
    plan.show = "show_array_like";
    plan.returns = codec.name;
  }
  if (field.role == Array) return;
  plan.accepts += " | None";
  if (view.has_records()) plan.returns += " | list[Never]";
}

void describe(const View& view, const api::Field& field, Field& plan) {
  if (field.role == Value || field.role == Address || field.role == KernelArguments) {
    set_types(plan, field.role == KernelArguments ? "KernelArguments" : plan.codec.accepts,
              plan.codec.returns);
  } else if (field.role == Text || field.role == TextPointer) {
    plan.show = view.has_records() ? "show_str" : "show_text";
    set_types(plan, field.role == Text ? "Text" : "Text | None",
              view.has_records() ? "str" : "bytes");
  } else if (plan.codec.accepts.empty()) {
    plan.show = "show_bytes";
    const char* other = is_list(field.role) ? "None" : view.has_records() ? "str" : "Sequence[int]";
    set_types(plan, std::string("Buffer | ") + other, "bytes");
  } else {
    describe_items(view, field, plan);
  }
}

void collect(const View& view, const Record& record, size_t start,
             std::optional<int64_t> api::Field::*member, std::vector<InitialValue>& values) {
  for (const api::Field& field : view.api.fields.at(record.name)) {
    const bindgen::Field& declaration = *field.declaration;
    const Type type = view.model.resolve(declaration.type);
    const size_t offset = start + declaration.offset;
    if (field.*member) values.push_back({offset, type.size, *(field.*member)});
    if (type.is(Type::Kind::Record) && !declaration.shares_storage) {
      collect(view, view.model.records.at(type.name), offset, member, values);
    }
  }
}

void add_to_setter(const std::string& name, const Field& field, Class& plan) {
  const auto found = std::ranges::find(plan.setters, name, &Setter::name);
  (found != plan.setters.end() ? *found : plan.setters.emplace_back(Setter{name}))
      .fields.push_back(field);
}

}  // namespace

void plan_fields(View& view, const Record& record, Class& plan) {
  Scope scope;
  for (const api::Field& field : view.api.fields.at(record.name)) {
    if (field.role == Hidden) continue;
    const bindgen::Field& declaration = *field.declaration;
    Field own{.name = declaration.name,
              .python_name = view.names.field(plan.name, declaration.name),
              .offset = declaration.offset,
              .doc = whole_text(declaration.doc)};
    scope.add(own.python_name, declaration.name, declaration.location);
    lay_out(view, field, own);
    describe(view, field, own);
    if (declaration.bits != 0)
      own.bits = {declaration.bits, declaration.first_bit, is_signed(view.model, declaration.type)};
    if (field.count != nullptr) {
      own.counter = {view.names.field(plan.name, field.count->name), field.count->offset,
                     field.count->type.size, is_signed(view.model, field.count->type),
                     field.sets_count || field.role == FilledList || view.has_records()};
    }
    if (!field.setter.empty()) {
      scope.add(field.setter, field.setter + "()", declaration.location);
      add_to_setter(field.setter, own, plan);
    }
    plan.fields.push_back(std::move(own));
  }
  plan_pointers(view, record, plan);
  for (Field& field : plan.fields) {
    // What one of several holds is a number for a length of one, and otherwise an array.
    if (plan.kind == Class::Kind::RecordArray) set_types(field, "Any", "Any");
    if (field.role == name_of(LentList)) field.accepts.clear();
  }
  collect(view, record, 0, &api::Field::initial, plan.initial);
  collect(view, record, 0, &api::Field::preset, plan.presets);
  // A new record is all zeros, as NVIDIA's.
  if (!view.has_records()) collect(view, record, 0, &api::Field::preset, plan.initial);
}

}  // namespace bindgen::surface
