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

// What a struct has in either style. It gives the role that Python sees.
FieldRole lay_out(const View& view, const api::Field& field, Field& plan) {
  const Type& declared = field.declaration->type;
  const Type type = view.model.resolve(declared);
  switch (field.role) {
    case Value: plan.codec = view.codec(declared); return Value;
    case Address:
    case KernelArguments:
    case TextPointer: plan.codec = view.codec(pointer_to({})); return field.role;
    case Array:
    case List:
    case FilledList:
    case LentList:
      plan.length = type.length;
      if (!type.target().is(Type::Kind::Void)) {
        plan.codec = stored_codec(view, type.target());
        return field.role == FilledList ? List : field.role;
      }
      plan.codec = {Codec::Kind::Unsigned, 1};
      return FilledList;
    default:
      plan.codec = {Codec::Kind::Unsigned, 1};
      plan.length = type.size;
      return field.role;
  }
}

// It returns whether the field's count applies.
bool describe_in_view(const View& view, FieldRole role, Field& plan) {
  if (role == TextPointer || role == FilledList) {
    role = Address;
    plan.codec = view.codec(pointer_to({}));
  }
  plan.role = name_of(role);
  const std::string items = "Sequence[" + plan.codec.accepts + "]";
  const std::string list = "list[" + plan.codec.returns + "]";
  switch (role) {
    case Value:
    case Address: set_types(plan, plan.codec.accepts, plan.codec.returns); break;
    case KernelArguments: set_types(plan, "KernelArguments", plan.codec.returns); break;
    case Array: set_types(plan, items, list); break;
    case List: set_types(plan, items + " | None", list); return true;
    case LentList: set_types(plan, "", list); return true;
    default: set_types(plan, role == Text ? "Text" : "Buffer | Sequence[int]", "bytes");
  }
  return false;
}

// What several items of a record's field read as.
std::string items_in_record(const View& view, const api::Field& field, const Codec& codec) {
  if (codec.kind != Codec::Kind::Record || field.role == Value) return "NDArray";
  const Type item = view.model.resolve(field.declaration->type).target();
  return view.is_array_like(item) ? codec.name : "list[" + codec.name + "]";
}

bool describe_in_record(FieldRole role, const std::string& items, bool is_in_array, Field& plan) {
  const std::string given = (plan.codec.kind == Codec::Kind::Record ? plan.codec.name : "Buffer") +
                            " | Sequence[" + plan.codec.accepts + "]";
  plan.role = name_of(role);
  switch (role) {
    case Value: set_types(plan, plan.codec.accepts, plan.codec.returns); break;
    case Address:
    case KernelArguments:
      plan.role = name_of(Address);
      set_types(plan, plan.codec.accepts, plan.codec.returns);
      break;
    case Text: set_types(plan, "Text", "str"); break;
    case TextPointer: set_types(plan, "Text | None", "str"); break;
    case Array: set_types(plan, given, items); break;
    case FilledList:
      plan.role = "byte_list";
      set_types(plan, "Buffer | None", "bytes");
      break;
    case List:
    case LentList:
      plan.role = name_of(List);
      set_types(plan, given + " | None", items + " | list[Never]");
      break;
    default: plan.role = name_of(Bytes); set_types(plan, "Buffer | str", "bytes");
  }
  // What one of several holds is a number for a length of one, and otherwise an array.
  if (is_in_array) set_types(plan, "Any", "Any");
  return role != Value && role != Address;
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
    const FieldRole role = lay_out(view, field, own);
    if (declaration.bits != 0)
      own.bits = {declaration.bits, declaration.first_bit, is_signed(view.model, declaration.type)};
    const bool is_counted = view.has_records()
                                ? describe_in_record(role, items_in_record(view, field, own.codec),
                                                     plan.kind == Class::Kind::RecordArray, own)
                                : describe_in_view(view, role, own);
    if (is_counted && field.count != nullptr) {
      own.count = view.names.field(plan.name, field.count->name);
      own.count_offset = field.count->offset;
      own.count_size = field.count->type.size;
      own.sets_count = field.sets_count;
    }
    // A record's list sets its count anyway.
    if (!field.setter.empty() && !view.has_records()) {
      scope.add(field.setter, field.setter + "()", declaration.location);
      add_to_setter(field.setter, own, plan);
    }
    plan.fields.push_back(std::move(own));
  }
  if (!view.has_records()) plan_pointers(view, record, plan);
  collect(view, record, 0, &api::Field::initial, plan.initial);
  collect(view, record, 0, &api::Field::preset, view.has_records() ? plan.presets : plan.initial);
}

}  // namespace bindgen::surface
