#include "plan/parameters.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "plan/counts.hpp"
#include "plan/names.hpp"
#include "plan/shapes.hpp"

namespace bindgen {
namespace {

using Kind = Type::Kind;

void require(bool condition, const std::string& reason) {
  if (!condition) throw Misfit{reason};
}

class ParameterPlanner {
 public:
  ParameterPlanner(const Context& context, const Plan& plan, const Function& function, size_t index,
                   const ParameterRule& rule)
      : context_(context),
        tables_(plan.value_tables),
        function_(function),
        index_(index),
        rule_(rule),
        type_(function.parameters[index].type) {}

  ParameterPlan run() && {
    plan_.name = function_.parameters[index_].name;
    plan_.python_name = python_parameter_name(context_.rules.library, plan_.name);
    plan_.role = rule_.role;
    plan_.c_type = context_.model.spell(type_);
    plan_.optional = rule_.optional;
    plan_.never_null = rule_.never_null;
    plan_.diagnostic = rule_.diagnostic;
    plan_.accepts_address = rule_.accepts_address;
    if (const auto doc = function_.doc.parameters.find(plan_.name);
        doc != function_.doc.parameters.end()) {
      plan_.doc = doc->second.text;
    }
    plan_.count = parse_count(context_, function_, rule_.count);
    plan_size_function();
    plan_owner();
    plan_role();
    return std::move(plan_);
  }

 private:
  void plan_role() {
    switch (rule_.role) {
      case Role::Number: return by_value(Category::Number);
      case Role::Bits:
        require(context_.is_integer(type_), "it is no integer");
        return by_value(context_.category(type_));
      case Role::Enum: return by_value(Category::Enum);
      case Role::Handle: return by_value(Category::Cell);
      case Role::Struct: return by_value(Category::Struct);
      case Role::Callback: return callback();
      case Role::Address:
      case Role::Undecided: return untyped("Address");
      case Role::Text: return by_value(Category::Text);
      case Role::StructPointer:
        require(element() == Category::Struct, "it does not point at a struct");
        return accept(plan_.codec.accepts + " | None");
      case Role::Reference:
      case Role::ByValue:
        require(element() == Category::Cell, "it does not point at a handle");
        return accept(plan_.codec.accepts);
      case Role::Array: return array();
      case Role::KernelArguments: return untyped("KernelArguments");
      case Role::UserData: return untyped("object");
      case Role::TypedValue: return typed(false, "Any", "");
      case Role::OptionValues: return typed(true, "Sequence[Any] | None", "");
      case Role::OutputBuffer:
        require(!plan_.size_function.empty(), "it needs a 'size_function'");
        return untyped("Buffer | int");
      case Role::InOut:
        require(element() <= Category::Cell, "it points at no number, enum or handle");
        plan_.returns = plan_.codec.returns;
        return accept(plan_.codec.accepts);
      case Role::Result: return result();
      case Role::TextResult:
        require(element() == Category::Number && plan_.codec.size == 1,
                "it does not point at char");
        need_count();
        plan_.returns = "bytes";
        return;
      case Role::ArrayResult:
        result();
        need_count();
        plan_.returns = "list[" + plan_.returns + "]";
        return;
      case Role::LentArray: return lent_array();
      case Role::TypedResult: return typed(false, "", "Any");
      case Role::TypedResults: return typed(true, "", "list[Any]");
      case Role::ValueSize:
        return require(element() == Category::Number, "it does not point at an integer");
    }
  }

  void accept(const std::string& annotation) { plan_.accepts = annotation; }

  void by_value(Category category) {
    require(context_.category(type_) == category, "its type is of another kind");
    plan_.codec = context_.codec(type_);
    accept(plan_.codec.accepts);
  }

  void untyped(const std::string& annotation) {
    require(context_.model.resolve(type_).is(Kind::Pointer), "it is no pointer");
    accept(annotation);
  }

  // Notes what the parameter points at. A rule's `element` gives a void* its type.
  Category element() {
    require(type_.is(Kind::Pointer), "it is no pointer");
    if (rule_.element.empty()) return set_element(type_.target());
    const std::optional<Type> named = context_.find_type(rule_.element);
    require(type_.target().is(Kind::Void), "only a void* takes an 'element'");
    require(named.has_value(), "there is no type '" + rule_.element + "'");
    return set_element(*named);
  }

  Category set_element(const Type& type) {
    require(context_.is_value(type), "what it points at has no form in Python");
    plan_.codec = context_.codec(type);
    plan_.element_type = context_.model.spell(without_const(type));
    return context_.category(type);
  }

  void need_count() {
    if (!plan_.count.empty() || !plan_.size_function.empty()) return;
    plan_.count = parse_count(context_, function_, adjacent_count(context_, function_, index_));
    require(!plan_.count.empty(), "it needs a 'count'");
  }

  void array() {
    const bool has_instances = element() == Category::Struct || plan_.codec.kind == "Cell";
    need_count();
    accept("Sequence[" + plan_.codec.accepts + "]" +
           (has_instances ? " | " + plan_.codec.name : "") +
           (rule_.accepts_address ? " | int" : "") + " | None");
  }

  void result() {
    element();
    require(!type_.target().is_const, "it points at const");
    plan_.returns = plan_.codec.returns;
  }

  void lent_array() {
    require(type_.is(Kind::Pointer) && type_.target().is(Kind::Pointer), "it is no T**");
    set_element(type_.target().target());
    plan_.element_type = context_.model.spell(type_.target().target());
    require(plan_.count.size() == 1 && plan_.count[0].kind == "parameter",
            "its 'count' must name the result that holds the length");
    plan_.partner = std::exchange(plan_.count, {})[0].text;
    plan_.returns = "list[" + plan_.codec.returns + "]";
  }

  // The key is the nearest parameter whose enum has a value table.
  void typed(bool is_plural, const std::string& accepts, const std::string& returns) {
    untyped(accepts);
    plan_.returns = returns;
    const Type* value = &type_.target();
    if (is_plural && value->is(Kind::Pointer)) value = &value->target();
    require(value->is(Kind::Void) && (value == &type_.target()) != is_plural,
            is_plural ? "it is no void**" : "it is no void*");
    size_t nearest = function_.parameters.size();
    for (size_t other = 0; other < function_.parameters.size(); ++other) {
      const Parameter& candidate = function_.parameters[other];
      if (candidate.type.is(Kind::Pointer) != is_plural) continue;
      const Type key = context_.model.resolve(is_plural ? candidate.type.target() : candidate.type);
      const auto table = std::ranges::find(tables_, key.name, &ValueTablePlan::name);
      const size_t distance = std::max(other, index_) - std::min(other, index_);
      if (table == tables_.end() || distance >= nearest) continue;
      nearest = distance;
      plan_.key = candidate.name;
      plan_.table = table->name;
    }
    require(!plan_.key.empty(), "no [[value]] rule gives the types for its attribute");
    if (rule_.role == Role::TypedResults && !plan_.count.empty()) {
      plan_.partner = std::exchange(plan_.count, {})[0].text;
    }
  }

  void callback() {
    require(context_.is_function_pointer(type_), "it is no function pointer");
    require(!rule_.lifetime.empty(), "it needs a 'lifetime'");
    const Type signature = context_.model.resolve(context_.model.resolve(type_).target());
    CallbackPlan callback{rule_.lifetime, rule_.keeper, rule_.holds_gil};
    bool has_user_data = false;
    std::vector<std::string> annotations;
    for (size_t index = 1; index < signature.parts.size(); ++index) {
      const bool is_user_data =
          !has_user_data && context_.category(signature.parts[index]) == Category::Address;
      has_user_data |= is_user_data;
      callback.arguments.push_back(
          is_user_data ? CallbackArgumentPlan{"UserData", {"Address", 0, "", "", "Any"}}
                       : callback_argument(signature.parts, index));
      annotations.push_back(callback.arguments.back().codec.returns);
    }
    require(has_user_data || rule_.lifetime == "call",
            "a callback with no user data can only last for the call");
    if (!signature.target().is(Kind::Void)) {
      require(context_.category(signature.target()) == Category::Number, "it returns no number");
      callback.result = context_.codec(signature.target());
    }
    accept("Callable[[" + join(annotations, ", ") + "], " +
           (callback.result ? callback.result->returns : "object") + "] | Integer | None");
    plan_.callback = std::move(callback);
  }

  [[nodiscard]] CallbackArgumentPlan callback_argument(const std::vector<Type>& parts,
                                                       size_t index) const {
    const Type& type = parts[index];
    if (type.is(Kind::Pointer) && type.target().name == "char" && index + 1 < parts.size() &&
        parts[index + 1].name == "size_t") {
      return {"SizedText", {"Text", type.size, "", "", "bytes"}};
    }
    if (type.is(Kind::Pointer) && context_.category(type.target()) == Category::Struct) {
      return {"Pointee", context_.codec(type.target())};
    }
    return {"Value", context_.codec(type)};
  }

  [[nodiscard]] const Function& function_named(const std::string& name) const {
    if (const Function* found = context_.model.find_function(name)) return *found;
    std::vector<std::string> known(context_.model.functions.size());
    std::ranges::transform(context_.model.functions, known.begin(), &Function::name);
    throw Misfit{"there is no function '" + name + "'" + suggestion(name, known)};
  }

  // The size function takes this function's leading parameters, then a pointer to the size.
  void plan_size_function() {
    if (rule_.size_function.empty()) return;
    const Function* sizer = &function_named(rule_.size_function);
    const std::vector<Parameter>& parameters = sizer->parameters;
    const std::string misfit = "the parameters of " + sizer->name + " do not suit it";
    require(!parameters.empty() && parameters.size() <= index_ + 1 &&
                parameters.back().type.is(Kind::Pointer) &&
                context_.is_integer(parameters.back().type.target()) &&
                sizer->result.name == function_.result.name,
            misfit);
    for (size_t index = 0; index + 1 < parameters.size(); ++index) {
      const Parameter& own = function_.parameters[index];
      require(context_.model.spell(parameters[index].type) == context_.model.spell(own.type),
              misfit);
      plan_.size_arguments.push_back(own.name);
    }
    plan_.size_function = sizer->name;
  }

  void plan_owner() {
    if (rule_.owner.empty()) return;
    require(rule_.role == Role::Callback || rule_.role == Role::OptionValues,
            "only callbacks and option values take an 'owner'");
    const Type& owner = find_parameter(function_, rule_.owner).type;
    require(context_.category(owner.is(Kind::Pointer) ? owner.target() : owner) == Category::Cell,
            "its owner '" + rule_.owner + "' is no handle");
    plan_.owner = rule_.owner;
    if (!rule_.until.empty()) plan_.until = function_named(rule_.until).name;
  }

  const Context& context_;
  const std::vector<ValueTablePlan>& tables_;
  const Function& function_;
  size_t index_;
  const ParameterRule& rule_;
  const Type& type_;
  ParameterPlan plan_;
};

}  // namespace

ParameterPlan plan_parameter(const Context& context, const Plan& plan, const Function& function,
                             size_t index, const ParameterRule& rule) {
  return ParameterPlanner(context, plan, function, index, rule).run();
}

}  // namespace bindgen
