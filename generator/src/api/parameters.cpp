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
    plan_.role = name_of(rule_.role);
    plan_.direction = info_of(rule_.role).direction;
    plan_.place = rule_.place;
    plan_.optional = rule_.optional;
    plan_.is_written = rule_.access == "write";
    if (const auto doc = function_.doc.parameters.find(plan_.name);
        doc != function_.doc.parameters.end()) {
      plan_.doc = doc->second.text;
    }
    plan_.extent = {.count = parse_count(context_, function_, rule_.count),
                    .told_by = rule_.filled,
                    .pitched = rule_.pitched};
    plan_initial();
    plan_size_query();
    plan_lifetime();
    plan_.shape = plan_shape();
    return std::move(plan_);
  }

 private:
  using Plain = shape::Plain;
  using One = shape::One;
  using Typed = shape::Typed;

  // Only here does a role's name matter.
  Shape plan_shape() {
    switch (rule_.role) {
      case Role::Number: return by_value(Category::Number), Plain{Plain::kNumber};
      case Role::Bits:
        require(context_.is_integer(type_), "it is no integer");
        return Plain{Plain::kBits};
      case Role::Enum: return by_value(Category::Enum), Plain{Plain::kEnum};
      case Role::Handle: return by_value(Category::Cell), Plain{Plain::kHandle};
      case Role::Struct:
        by_value(Category::Struct);
        require(rule_.pointer.empty() ||
                    type_of_field(context_, type_, rule_.pointer).is(Kind::Pointer),
                "its '" + rule_.pointer + "' is no pointer");
        return shape::Struct{rule_.pointer};
      case Role::Text:
        if (!context_.is_wide_text(type_)) by_value(Category::Text);
        return shape::Text{};
      case Role::TextResult:
        require(element() == Category::Number && plan_.element->size == 1,
                "it does not point at char");
        need_count();
        return shape::Text{.is_binary = rule_.holds == "bytes"};
      case Role::Callback: return callback();
      case Role::UserData: return untyped(), shape::UserData{};
      case Role::KernelArguments: return untyped(), shape::KernelArguments{};
      case Role::Undecided: return untyped(), shape::Bytes{.is_undecided = true};
      case Role::Address: return address();
      case Role::OutputBuffer:
        require(plan_.extent.size_query.has_value(), "it needs a 'size_function'");
        return untyped(), shape::Bytes{.is_text = rule_.holds == "text"};
      case Role::Tensor:
      case Role::Scalar: return plan_operand(context_, api_, function_, rule_, plan_);
      case Role::StructPointer: return one_struct(), One{One::kStorage};
      case Role::Reference:
        require(element() == Category::Cell, "it does not point at a handle");
        return One{One::kStorage};
      case Role::ByValue:
      case Role::InOut:
        require(element() <= Category::Cell, "it points at no number, enum or handle");
        return One{One::kCopy};
      case Role::Result:
        result();
        return rule_.takes.is_given() || !plan_.extent.count.empty()
                   ? open_struct(One::kCopy)
                   : One{.form = One::kCopy, .diagnostic = rule_.diagnostic};
      case Role::Request: return open_struct(One::kFields);
      case Role::Array: return element(), many();
      case Role::Batch: return many(open_struct(One::kFields).takes);
      case Role::ArrayResult: return result(), many();
      case Role::LentArray: return lent_array();
      case Role::TypedValue:
      case Role::TypedResult: return typed(Typed::kOne);
      case Role::OptionValues:
      case Role::TypedResults: return typed(Typed::kSeveral);
      case Role::UnionResult: return one_struct(), select(Typed::kUnion);
      case Role::ValueSize:
      case Role::Constant: break;
    }
    return supplied();
  }

  shape::Bytes address() {
    untyped();
    if (rule_.access.empty())
      plan_.is_written =
          !plan_.extent.count.empty() && !context_.model.resolve(type_).target().is_const;
    return {.is_copied = rule_.is_copied, .terminated = rule_.terminated};
  }

  shape::Many many(std::vector<std::string> takes = {}) {
    need_count();
    return {
        .never_null = rule_.never_null, .takes = std::move(takes), .item_sizes = rule_.item_sizes};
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
    if (!plan_.extent.count.empty() || plan_.extent.size_query) return;
    std::string count = adjacent_count(context_, function_, index_);
    if (count.empty()) count = count_pointer_before(context_, function_, index_);
    plan_.extent.count = parse_count(context_, function_, count);
    require(!plan_.extent.count.empty(), "it needs a 'count'");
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

  // A rule for several functions or releases may name what only some of them have.
  [[nodiscard]] bool names_one_function() const {
    return rule_.must_match && rule_.function.choices == std::vector{function_.name};
  }

  void one_struct() { require(element() == Category::Struct, "it does not point at a struct"); }

  // A field that a call sets itself, or that `takes` names, is none that "*" stands for.
  One open_struct(One::Form form) {
    one_struct();
    One one{.form = form, .diagnostic = rule_.diagnostic};
    const std::vector<Field>& fields = api_.fields.at(context_.model.resolve(*plan_.element).name);
    const auto choose = [&](const Patterns& patterns, std::vector<std::string>& chosen) {
      for (const std::string& pattern : patterns.choices) {
        const auto is_named = [&](const Field& each) {
          return matches(pattern, each.declaration->name);
        };
        require(!names_one_function() || std::ranges::any_of(fields, is_named),
                "its struct has no field '" + pattern + "'");
        for (const Field& field : fields) {
          const std::string& name = field.declaration->name;
          const bool is_spoken_for = field.preset || std::ranges::count(one.takes, name) != 0;
          if (field.role == FieldRole::Hidden || std::ranges::count(chosen, name) != 0) continue;
          if (name == pattern || (matches(pattern, name) && !is_spoken_for)) chosen.push_back(name);
        }
      }
      require(!patterns.is_given() || !chosen.empty(),
              "its struct has no field '" + join(patterns.choices, "' or '") + "'");
    };
    choose(rule_.takes, one.takes);
    choose(rule_.gives, one.gives);
    return one;
  }

  shape::Supplied supplied() {
    if (type_.is(Kind::Pointer)) element();
    require(context_.is_integer(plan_.element.value_or(type_)), "it is no integer");
    if (rule_.role == Role::ValueSize) return {};
    const std::optional<int64_t> value = context_.find_integer(rule_.value);
    require(value.has_value(), "its 'value' is no integer, macro or enumerator");
    return {value};
  }

  void plan_initial() {
    if (rule_.initial.empty()) return;
    plan_.extent.initial = context_.find_integer(rule_.initial).value_or(0);
    require(plan_.extent.initial > 0, "its 'initial' is no positive integer, macro or enumerator");
  }

  shape::Many lent_array() {
    require(type_.is(Kind::Pointer) && type_.target().is(Kind::Pointer), "it is no T**");
    set_element(type_.target().target());
    require(plan_.extent.count.size() == 1 && plan_.extent.count[0].kind == Term::Kind::Parameter,
            "its 'count' must name the result that holds the length");
    plan_.extent.told_by = std::exchange(plan_.extent.count, {})[0].text;
    return {.is_lent = true};
  }

  Typed typed(Typed::Form form) {
    const bool is_plural = form == Typed::kSeveral;
    untyped();
    const Type* value = type_.is(Kind::Pointer) ? &type_.target() : &type_;
    if (is_plural && value->is(Kind::Pointer)) value = &value->target();
    require(value->is(Kind::Void) && (value == &type_.target()) != is_plural,
            is_plural ? "it is no void**" : "it is no void*");
    Typed typed = select(form);
    if (is_plural && !plan_.extent.count.empty())
      typed.sizes = std::exchange(plan_.extent.count, {})[0].text;
    return typed;
  }

  // The key is the nearest parameter whose enum has a value table.
  [[nodiscard]] Typed select(Typed::Form form) const {
    const bool is_plural = form == Typed::kSeveral;
    Typed typed{form};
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
      typed = {form, candidate.name, key.name};
    }
    require(!typed.key.empty(), "no [[value]] rule gives the types for its attribute");
    return typed;
  }

  [[nodiscard]] Callback callback() const {
    Callback callback = describe_callback(context_, type_, rule_.lifetime != "replaced");
    require(!rule_.lifetime.empty(), "it needs a 'lifetime'");
    require(callback.takes_user_data() || is_any_of(rule_.lifetime, {"call", "replaced"}),
            "a callback with no user data lasts for the call, or until it is replaced");
    callback.holds_gil = rule_.holds_gil;
    return callback;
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
    plan_.extent.size_query = std::move(query);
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
