// Plans the classes of handles, integer typedefs and structs.

#include <algorithm>

#include "base/identifiers.hpp"
#include "surface/parts.hpp"

namespace bindgen::surface {
namespace {

// A handle is known by the struct that it points at, and all else by its name without a version.
uint32_t cell_identity(const Model& model, const Type& resolved, const std::string& name) {
  const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const Type target = resolved.is(Type::Kind::Pointer) ? model.resolve(resolved.target()) : Type{};
  return identity_of(target.is(Type::Kind::Record) ? target.name
                     : stem.ends_with("_v")        ? stem.substr(0, stem.size() - 2)
                                                   : name);
}

class ClassPlanner {
 public:
  explicit ClassPlanner(View& view) : view_(view) {}

  void add(const Type& type) {
    const Type resolved = view_.model.resolve(type);
    const Names names = view_.class_names(type);
    const bool is_record = view_.has_records() && resolved.is(Type::Kind::Record);
    Class plan{.name = names[0],
               .c_name = view_.c_name(type),
               .size = resolved.size,
               .alignment = resolved.size,
               .is_function_pointer = view_.context.is_function_pointer(type),
               .borrowed = type.is(Type::Kind::Integer)};
    const ClassRule* rule = view_.class_rule(type);
    if (!resolved.is(Type::Kind::Record)) {
      describe_cell(resolved, rule, plan);
    } else if (rule != nullptr && (!rule->base.empty() || rule->stream_protocol ||
                                   rule->holds != ClassRule::Holds::Own)) {
      throw Error(rule->location, "'" + plan.c_name + "' is not a handle");
    } else if (is_record) {
      describe_record(type, plan);
    } else {
      describe_struct(type, plan);
    }
    if (!plan.borrowed) {
      const Declaration& declaration = view_.model.declaration(type);
      plan.deprecated = declaration.deprecated;
      plan.doc = view_.doc_of(type);
      view_.publish(names, plan.c_name, declaration.location, "class", "class_" + plan.name);
    }
    view_.plan.classes.push_back(std::move(plan));
  }

 private:
  void describe_cell(const Type& resolved, const ClassRule* rule, Class& plan) {
    plan.kind = resolved.is(Type::Kind::Pointer) ? Class::Kind::Handle
                : resolved.is_signed             ? Class::Kind::Signed
                                                 : Class::Kind::Unsigned;
    plan.is_cell = true;
    plan.manner = "cell";
    plan.identity = cell_identity(view_.model, resolved, plan.c_name);
    plan.cython_name = cython_identifier(plan.c_name);
    plan.has_index = plan.kind == Class::Kind::Handle && (rule == nullptr || rule->base.empty());
    plan.stub_base = "_Cell";
    plan.constructor = "init_value=0, _ptr=0";
    // Only the toolkit's own APIs have its version.
    if (plan.kind == Class::Kind::Handle && !plan.is_function_pointer &&
        !view_.context.rules.library.version_macro.empty()) {
      view_.plan.native_handles.push_back(plan.name);
    }
    if (rule == nullptr) return;
    if (rule->array_like) throw Error(rule->location, "'" + plan.c_name + "' is not a struct");
    plan.stream_protocol = rule->stream_protocol;
    plan.holds = rule->holds;
    const size_t dot = rule->base.rfind('.');
    if (dot == std::string::npos) return;
    plan.base_module = rule->base.substr(0, dot);
    if (plan.base_module == view_.rule.module)
      throw Error(rule->location, "a 'base' must be of another library's module");
    plan.base = rule->base.substr(dot + 1);
    plan.stub_base = rule->base;
    if (std::ranges::count(view_.plan.base_modules, plan.base_module) == 0) {
      view_.plan.base_modules.push_back(plan.base_module);
    }
  }

  void describe_struct(const Type& type, Class& plan) {
    const Record& record = view_.model.records.at(view_.model.resolve(type).name);
    plan.alignment = record.alignment;
    plan.constructor = "_ptr=0, **fields";
    plan.manner = "view";
    plan.layout = view_.class_name(view_.model.resolve(type));
    if (type.is(Type::Kind::Typedef)) {
      plan.stub_base = plan.base = view_.class_name(view_.model.typedefs.at(type.name).target);
      return;
    }
    plan.stub_base = "_Struct";
    plan.stub_constructor = "cls, _ptr: Integer = 0";
    // Every instance has room for a pointer.
    plan.has_own_layout = std::max(plan.size, plan.alignment) > sizeof(void*);
    plan_fields(view_, record, plan);
  }

  void describe_record(const Type& type, Class& plan) {
    const Record& record = view_.model.records.at(type.name);
    const bool is_array = view_.is_array_like(type);
    plan.kind = is_array ? Class::Kind::RecordArray : Class::Kind::Record;
    plan.alignment = record.alignment;
    plan.stub_base = is_array ? "_RecordArray" : "_Record";
    plan.manner = "record";
    plan.layout = plan.name;
    plan.stub_constructor = is_array ? "cls, /, size: Integer = 1" : "cls, /";
    plan.constructor = is_array ? "size=1, **fields" : "**fields";
    const Names dtype = view_.names.dtype(plan.name);
    plan.dtype = dtype[0];
    view_.publish(dtype, plan.c_name, record.location, "dtype", "class_" + plan.name);
    plan_fields(view_, record, plan);
  }

  View& view_;
};

bool has_class(const View& view, const Type& type) {
  const bool is_typedef = type.is(Type::Kind::Typedef);
  if (is_typedef && view.model.typedefs.at(type.name).target.name == type.name) return false;
  const Category category = view.context.category(type);
  if (category == Category::Struct) return !is_typedef || !view.has_records();
  return category == Category::Cell && view.choices.handles == Choices::Handles::Class;
}

}  // namespace

void plan_classes(View& view) {
  view.plan.stub_bases =
      view.has_records() ? Names{"AnyRecord", "Record", "RecordArray"} : Names{"Cell", "Struct"};
  ClassPlanner planner(view);
  for (const Type& type : view.model.type_order) {
    if (has_class(view, type)) planner.add(type);
  }
  for (const Type& type : view.context.borrowed) planner.add(type);
}

}  // namespace bindgen::surface
