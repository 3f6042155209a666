#include "api/parameters.hpp"

#include <algorithm>
#include <utility>

#include "api/callbacks.hpp"
#include "api/counts.hpp"
#include "api/inference/shapes.hpp"
#include "api/operands.hpp"
#include "base/text.hpp"

namespace bindgen::api {
namespace {

using Kind = Type::Kind;

void require(bool condition, const std::string& reason) {
  if (!condition) throw Misfit{reason};
}

class ParameterPlanner {
 public:
  ParameterPlanner(const Context& context, const Api& api, const bindgen::Function& function,
                   size_t index, const ParameterRule& rule)
      : context_(context),
        api_(api),
        function_(function),
        index_(index),
        rule_(rule),
        type_(function.parameters[index].type) {}

  Parameter run() && {
    plan_.name = function_.parameters[index_].name;
    plan_.type = type_;
    plan_.c_type = context_.model.spell(type_);
    plan_.role = rule_.role;
    plan_.optional = rule_.optional;
    plan_.never_null = rule_.never_null;
    plan_.diagnostic = rule_.diagnostic;
    plan_.accepts_address = rule_.accepts_address;
    plan_.returned = rule_.returned;
    plan_.is_copied = rule_.is_copied;
    plan_.terminated = rule_.terminated;
    plan_.pitched = rule_.pitched;
    plan_.item_sizes = rule_.item_sizes;
    plan_.filled = rule_.filled;
    plan_.is_text = rule_.holds.empty() ? rule_.role == Role::TextResult : rule_.holds == "text";
    if (const auto doc = function_.doc.parameters.find(plan_.name);
        doc != function_.doc.parameters.end()) {
      plan_.doc = doc->second.text;
    }
    plan_.count = parse_count(context_, function_, rule_.count);
    plan_.pointer = rule_.pointer;
    plan_.place = rule_.place;
    const Type pointer = context_.model.resolve(type_);
    plan_.is_written = rule_.access.empty()
                           ? rule_.role == Role::Address && !plan_.count.empty() &&
                                 pointer.is(Kind::Pointer) && !pointer.target().is_const
                           : rule_.access == "write";
    plan_initial();
    plan_size_query();
    plan_lifetime();
    plan_role();
    plan_.element_size = plan_.element.value_or(type_).size;
    return std::move(plan_);
  }

 private:
  void plan_role() {
    switch (rule_.role) {
      case Role::Number: return by_value(Category::Number);
      case Role::Bits: return require(context_.is_integer(type_), "it is no integer");
      case Role::Enum: return by_value(Category::Enum);
      case Role::Handle: return by_value(Category::Cell);
      case Role::Struct:
        by_value(Category::Struct);
        return require(rule_.pointer.empty() ||
                           type_of_field(context_, type_, rule_.pointer).is(Kind::Pointer),
                       "its '" + rule_.pointer + "' is no pointer");
      case Role::Text:
        if (!context_.is_wide_text(type_)) by_value(Category::Text);
        return;
      case Role::Callback: return callback();
      case Role::Address:
      case Role::Undecided:
      case Role::KernelArguments:
      case Role::UserData: return untyped();
      case Role::Tensor:
      case Role::Scalar: return plan_operand(context_, api_, function_, rule_, plan_);
      case Role::StructPointer: return one_struct();
      case Role::Reference:
        return require(element() == Category::Cell, "it does not point at a handle");
      case Role::ByValue:
      case Role::InOut:
        return require(element() <= Category::Cell, "it points at no number, enum or handle");
      case Role::Array: element(); return need_count();
      case Role::Batch: open_struct(); return need_count();
      case Role::TypedValue:
      case Role::TypedResult: return typed(false);
      case Role::OptionValues:
      case Role::TypedResults: return typed(true);
      case Role::UnionResult: one_struct(); return find_selector(false);
      case Role::OutputBuffer:
        require(plan_.size_query.has_value(), "it needs a 'size_function'");
        return untyped();
      case Role::Result:
        result();
        if (rule_.takes.is_given() || !plan_.count.empty()) open_struct();
        return;
      case Role::Request: return open_struct();
      case Role::TextResult:
        require(element() == Category::Number && plan_.element->size == 1,
                "it does not point at char");
        return need_count();
      case Role::ArrayResult: result(); return need_count();
      case Role::LentArray: return lent_array();
      case Role::ValueSize:
        if (type_.is(Kind::Pointer)) element();
        return require(context_.is_integer(plan_.element.value_or(type_)), "it is no integer");
      case Role::Constant: return constant();
    }
  }

  void by_value(Category category) {
    require(context_.category(type_) == category, "its type is of another kind");
  }

  void untyped() { require(context_.model.resolve(type_).is(Kind::Pointer), "it is no pointer"); }

  // Notes what the parameter points at. A rule's `element` gives a void* its type, or chooses
  // another version of a struct.
  Category element() {
    require(type_.is(Kind::Pointer), "it is no pointer");
    if (rule_.element.empty()) return set_element(type_.target());
    const std::optional<Type> named = context_.find_type(rule_.element);
    require(named.has_value(), "there is no type '" + rule_.element + "'");
    require(type_.target().is(Kind::Void) || (is_versioned(type_.target()) && is_versioned(*named)),
            "only a void* or a struct with a 'preset' takes an 'element'");
    return set_element(*named);
  }

  // Such a struct tells the library how large it is.
  [[nodiscard]] bool is_versioned(const Type& type) const {
    return context_.category(type) == Category::Struct &&
           api_.fields.at(context_.model.resolve(type).name).front().preset.has_value();
  }

  Category set_element(const Type& type) {
    require(context_.is_value(type), "what it points at has no form in Python");
    plan_.element = type;
    return context_.category(type);
  }

  void need_count() {
    if (!plan_.count.empty() || plan_.size_query) return;
    std::string count = adjacent_count(context_, function_, index_);
    if (count.empty()) count = count_pointer_before(context_, function_, index_);
    plan_.count = parse_count(context_, function_, count);
    require(!plan_.count.empty(), "it needs a 'count'");
  }

  void result() {
    // The library hands out a pointer, which is then an address whatever it points at.
    if (context_.category(type_) == Category::Pointer &&
        context_.category(type_.target()) == Category::Pointer) {
      set_element(pointer_to({}));
    } else {
      element();
    }
    require(!type_.target().is_const, "it points at const");
  }

  void one_struct() { require(element() == Category::Struct, "it does not point at a struct"); }

  // A field that a call sets itself, or that `takes` names, is none that "*" stands for.
  void open_struct() {
    one_struct();
    const std::vector<Field>& fields = api_.fields.at(context_.model.resolve(*plan_.element).name);
    const auto choose = [&](const Patterns& patterns, std::vector<std::string>& chosen) {
      for (const std::string& pattern : patterns.choices) {
        for (const Field& field : fields) {
          const std::string& name = field.declaration->name;
          const bool is_spoken_for = field.preset || std::ranges::count(plan_.takes, name) != 0;
          if (field.role == FieldRole::Hidden || std::ranges::count(chosen, name) != 0) continue;
          if (name == pattern || (matches(pattern, name) && !is_spoken_for)) chosen.push_back(name);
        }
      }
      require(!patterns.is_given() || !chosen.empty(),
              "its struct has no field '" + join(patterns.choices, "' or '") + "'");
    };
    choose(rule_.takes, plan_.takes);
    choose(rule_.gives, plan_.gives);
  }

  void constant() {
    if (type_.is(Kind::Pointer)) element();
    require(context_.is_integer(plan_.element.value_or(type_)), "it is no integer");
    const std::optional<int64_t> value = context_.find_integer(rule_.value);
    require(value.has_value(), "its 'value' is no integer, macro or enumerator");
    plan_.value = *value;
  }

  void plan_initial() {
    if (rule_.initial.empty()) return;
    plan_.initial = context_.find_integer(rule_.initial).value_or(0);
    require(plan_.initial > 0, "its 'initial' is no positive integer, macro or enumerator");
  }

  void lent_array() {
    require(type_.is(Kind::Pointer) && type_.target().is(Kind::Pointer), "it is no T**");
    set_element(type_.target().target());
    require(plan_.count.size() == 1 && plan_.count[0].kind == Term::Kind::Parameter,
            "its 'count' must name the result that holds the length");
    plan_.depends_on = std::exchange(plan_.count, {})[0].text;
  }

  void typed(bool is_plural) {
    untyped();
    const Type* value = type_.is(Kind::Pointer) ? &type_.target() : &type_;
    if (is_plural && value->is(Kind::Pointer)) value = &value->target();
    require(value->is(Kind::Void) && (value == &type_.target()) != is_plural,
            is_plural ? "it is no void**" : "it is no void*");
    find_selector(is_plural);
    if (rule_.role == Role::TypedResults && !plan_.count.empty()) {
      plan_.depends_on = std::exchange(plan_.count, {})[0].text;
    }
  }

  // The key is the nearest parameter whose enum has a value table.
  void find_selector(bool is_plural) {
    size_t nearest = function_.parameters.size();
    for (size_t other = 0; other < function_.parameters.size(); ++other) {
      const bindgen::Parameter& candidate = function_.parameters[other];
      if (candidate.type.is(Kind::Pointer) != is_plural) continue;
      const Type key = context_.model.resolve(is_plural ? candidate.type.target() : candidate.type);
      const auto is_its_table = [&](const ValueTable& table) {
        return table.enumeration.name == key.name;
      };
      const size_t distance = std::max(other, index_) - std::min(other, index_);
      if (std::ranges::none_of(api_.value_tables, is_its_table) || distance >= nearest) continue;
      nearest = distance;
      plan_.selector = {candidate.name, key.name};
    }
    require(plan_.selector.has_value(), "no [[value]] rule gives the types for its attribute");
  }

  void callback() {
    Callback callback = describe_callback(context_, type_, rule_.lifetime != "replaced");
    require(!rule_.lifetime.empty(), "it needs a 'lifetime'");
    require(callback.takes_user_data() || is_any_of(rule_.lifetime, {"call", "replaced"}),
            "a callback with no user data lasts for the call, or until it is replaced");
    callback.holds_gil = rule_.holds_gil;
    plan_.callback = std::move(callback);
  }

  [[nodiscard]] const bindgen::Function& function_named(const std::string& name) const {
    if (const bindgen::Function* found = context_.model.find_function(name)) return *found;
    std::vector<std::string> known(context_.model.functions.size());
    std::ranges::transform(context_.model.functions, known.begin(), &bindgen::Function::name);
    throw Misfit{"there is no function '" + name + "'" + suggestion(name, known)};
  }

  // The size function takes this function's leading parameters, then a pointer to the size. In
  // this parameter's own place, it may take an array that NULL leaves out.
  void plan_size_query() {
    if (rule_.size_function.empty()) return;
    const bindgen::Function& sizer = function_named(rule_.size_function);
    const std::vector<bindgen::Parameter>& parameters = sizer.parameters;
    const std::string misfit = "the parameters of " + sizer.name + " do not suit it";
    require(!parameters.empty() && parameters.size() <= index_ + 2 &&
                parameters.back().type.is(Kind::Pointer) &&
                context_.is_integer(parameters.back().type.target()) &&
                sizer.result.name == function_.result.name,
            misfit);
    require(!api_.detail, "a status that is a struct cannot have a 'size_function'");
    SizeQuery query{sizer.name};
    for (size_t index = 0; index + 1 < parameters.size(); ++index) {
      const bindgen::Parameter& own = function_.parameters[index];
      const Type& wanted = parameters[index].type;
      require(index == index_ ? wanted.is(Kind::Pointer)
                              : context_.model.spell(wanted) == context_.model.spell(own.type),
              misfit);
      query.arguments.push_back(index == index_ ? "" : own.name);
    }
    plan_.size_query = std::move(query);
  }

  void plan_lifetime() {
    if (rule_.lifetime.empty() && rule_.owner.empty()) return;
    using enum Lifetime::Kind;
    static const std::map<std::string, Lifetime::Kind> kKinds{
        {"", Call},         {"call", Call},   {"once", Once},
        {"stream", Stream}, {"until", Until}, {"replaced", Replaced}};
    plan_.lifetime = {
        rule_.until.empty() || !rule_.lifetime.empty() ? kKinds.at(rule_.lifetime) : Until,
        rule_.owner};
    plan_.lifetime->slot = rule_.slot.empty() ? plan_.name : rule_.slot;
    if (rule_.owner.empty()) return;
    const Type& owner = find_parameter(function_, rule_.owner).type;
    const Category category = context_.category(owner.is(Kind::Pointer) ? owner.target() : owner);
    require(category == Category::Cell || category == Category::Enum,
            "its owner '" + rule_.owner + "' is no handle");
    if (!rule_.until.empty()) plan_.lifetime->until = function_named(rule_.until).name;
    if (!rule_.if_option.empty()) find_option();
  }

  void find_option() {
    for (const bindgen::Parameter& other : function_.parameters) {
      const Type item =
          other.type.is(Kind::Pointer) ? context_.model.resolve(other.type.target()) : Type{};
      if (!item.is(Kind::Enum)) continue;
      const auto& members = context_.model.enums.at(item.name).enumerators;
      const auto found = std::ranges::find(members, rule_.if_option, &Enumerator::name);
      if (found == members.end()) continue;
      plan_.lifetime->options = other.name;
      plan_.lifetime->option = found->value;
    }
    require(!plan_.lifetime->options.empty(),
            "no array takes the option '" + rule_.if_option + "'");
  }

  const Context& context_;
  const Api& api_;
  const bindgen::Function& function_;
  size_t index_;
  const ParameterRule& rule_;
  const Type& type_;
  Parameter plan_;
};

}  // namespace

Parameter plan_parameter(const Context& context, const Api& api, const bindgen::Function& function,
                         size_t index, const ParameterRule& rule) {
  return ParameterPlanner(context, api, function, index, rule).run();
}

}  // namespace bindgen::api
