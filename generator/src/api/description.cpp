#include "api/description.hpp"

#include <algorithm>
#include <set>

#include "api/context.hpp"
#include "base/text.hpp"

namespace bindgen::api {
namespace {

class Describer {
 public:
  Describer(const Context& context, const Api& api)
      : context_(context), model_(context.model), api_(api) {}

  Description run() && {
    const Library& library = context_.rules.library;
    type_of({});
    plan_.status = type_of(api_.status);
    plan_.sentinel = context_.find_integer(library.sentinel).value_or(-1);
    plan_.invalid = context_.find_integer(library.invalid).value_or(plan_.sentinel);
    for (size_t index = 0; index < api_.functions.size(); ++index)
      positions_[api_.functions[index].name] = static_cast<int>(index);
    plan_.describe = position_of(library.describe);
    for (const Function& function : api_.functions) add_function(function);
    keep_destroyable();
    return std::move(plan_);
  }

 private:
  using Kind = Type::Kind;
  using Members = std::vector<DescribedMember>;

  size_t name_of(const std::string& name) {
    const auto [found, is_new] = names_.try_emplace(name, names_size_);
    if (is_new) names_size_ += plan_.names.emplace_back(name).size() + 1;
    return found->second;
  }

  [[nodiscard]] int position_of(const std::string& function) const {
    const auto found = positions_.find(function);
    return found != positions_.end() ? found->second : -1;
  }

  size_t add_members(const Members& members) {
    plan_.members.insert(plan_.members.end(), members.begin(), members.end());
    return plan_.members.size() - members.size();
  }

  // A type has its number before its members do, since those may point back at it.
  template <typename List>
  size_t add_type(const std::string& kind, const std::string& name, DescribedType type, List list) {
    const std::string key = kind + " " + name + " " + std::to_string(type.size) + " " +
                            std::to_string(type.target) + " " + std::to_string(type.count);
    const auto [found, is_new] = types_.try_emplace(key, plan_.types.size());
    const size_t index = found->second;
    if (!is_new) return index;
    type.kind = kind;
    type.name = name_of(name);
    plan_.types.push_back(type);
    if (const Members members = list(); !members.empty()) {
      plan_.types[index].first = add_members(members);
      plan_.types[index].count = members.size();
    }
    return index;
  }

  size_t add_type(const std::string& kind, const std::string& name, DescribedType type) {
    return add_type(kind, name, std::move(type), [] { return Members(); });
  }

  [[nodiscard]] bool holds_number(const Type& type) const {
    return std::ranges::any_of(context_.rules.classes, [&](const ClassRule& rule) {
      return rule.holds == ClassRule::Holds::Number && rule.name.match(type.name);
    });
  }

  // The last typedef before the number, which the others of a handle lead to.
  [[nodiscard]] std::string root_name(const Type& type) const {
    const Type& target = model_.typedefs.at(type.name).target;
    return target.is(Kind::Typedef) ? root_name(target) : type.name;
  }

  size_t type_of(const Type& type) {
    const Type real = model_.resolve(type);
    const DescribedType sized{.size = real.size};
    switch (real.kind) {
      case Kind::Bool: return add_type("Bool", "", sized);
      case Kind::Floating: return add_type("Float", "", sized);
      case Kind::Integer:
        if (type.is(Kind::Typedef) && real.size >= sizeof(int) && !holds_number(type))
          return add_type("Handle", root_name(type), sized);
        return add_type(real.name == "char" ? "Char"
                        : real.is_signed    ? "Signed"
                                            : "Unsigned",
                        "", sized);
      case Kind::Enum: return enum_of(model_.enums.at(real.name));
      case Kind::Record: return record_of(model_.records.at(real.name));
      case Kind::Array:
        return add_type(
            "Array", "",
            {.size = real.size, .target = type_of(real.target()), .count = real.length});
      case Kind::Pointer: break;
      default: return add_type("Void", "", {});
    }
    const Type target = model_.resolve(real.target());
    const Category category = context_.category(target);
    if (category == Category::Void || category == Category::Opaque)
      return add_type("Handle", target.is(Kind::Record) ? target.name : "", sized);
    return add_type("Pointer", "", {.size = real.size, .target = type_of(real.target())});
  }

  size_t enum_of(const Enum& enumeration) {
    return add_type("Enum", enumeration.name, {.size = enumeration.underlying.size}, [&] {
      Members members;
      // A name that is retired comes after the one that replaces it.
      for (const bool is_deprecated : {false, true}) {
        for (const Enumerator& each : enumeration.enumerators) {
          if (each.deprecated == is_deprecated)
            members.push_back({.name = name_of(each.name), .value = each.value});
        }
      }
      return members;
    });
  }

  size_t record_of(const Record& record) {
    const auto found = api_.fields.find(record.name);
    if (found == api_.fields.end()) return add_type("Struct", record.name, {.size = record.size});
    return add_type(record.is_union ? "Union" : "Struct", record.name, {.size = record.size}, [&] {
      std::vector<const Field*> shown;
      for (const Field& each : found->second) {
        if (each.role != FieldRole::Hidden) shown.push_back(&each);
      }
      Members members;
      for (const Field* each : shown) {
        const bindgen::Field& field = *each->declaration;
        const auto counter = std::ranges::find(shown, each->count, &Field::declaration);
        const bool is_list = counter != shown.end();
        members.push_back({.name = name_of(field.name),
                           .type = type_of(field.type),
                           .value = static_cast<int64_t>(field.offset),
                           .counter = is_list ? static_cast<int>(counter - shown.begin()) : -1,
                           .is_read = is_list || each->role == FieldRole::TextPointer,
                           .first_bit = field.first_bit,
                           .bits = field.bits});
      }
      return members;
    });
  }

  // A `void*` that points at whatever an enum selects.
  size_t choice_of(const Type& key) {
    const std::string name = model_.resolve(key).name;
    return add_type("Choice", name, {.size = sizeof(void*)}, [&] {
      Members members;
      for (const ValueTable& table : api_.value_tables) {
        if (model_.resolve(table.enumeration).name != name) continue;
        for (const Value& each : table.values) {
          if (each.shape == Value::Shape::Scalar)
            members.push_back({.type = type_of(each.type), .value = each.key});
        }
      }
      return members;
    });
  }

  DescribedMember parameter_of(const Function& function, const Parameter& parameter) {
    const auto index_of = [&](const std::string& name) {
      return static_cast<int>(&function.parameter(name) - function.parameters.data());
    };
    DescribedMember member{.name = name_of(parameter.name), .type = type_of(parameter.type)};
    const bool is_untyped = context_.category(parameter.type) == Category::Address;
    const auto* typed = parameter.as<shape::Typed>();
    const auto* many = parameter.as<shape::Many>();
    const bool is_followed = typed != nullptr ? typed->form != shape::Typed::kSeveral
                             : many != nullptr
                                 ? !many->is_lent
                                 : parameter.is<shape::One>() || parameter.is<shape::Text>();
    if (!is_followed) return member;
    member.is_read = parameter.is_given();
    member.is_written = parameter.direction != Direction::In;
    if (typed != nullptr) {
      if (!is_untyped) return member;
      member.type = choice_of(function.parameter(typed->key).type);
      member.counter = index_of(typed->key);
      return member;
    }
    const Count& count = parameter.extent.count;
    const bool is_list = many != nullptr && parameter.direction != Direction::InOut;
    if (count.size() == 1 && count[0].kind == Term::Kind::Parameter) {
      member.counter = index_of(count[0].text);
    } else if (count.size() == 3 && count[0].kind == Term::Kind::Parameter &&
               count[1].text == "-" && parse_integer(count[2].text)) {
      member.counter = index_of(count[0].text);
      member.value = -parse_integer(count[2].text).value_or(0);
    } else if (count.size() == 1) {
      member.value = parse_integer(count[0].text).value_or(0);
    } else if (is_list) {
      member.is_read = member.is_written = false;  // Its length is not at hand.
    }
    return member;
  }

  [[nodiscard]] bool is_handle(size_t type) const { return plan_.types[type].kind == "Handle"; }

  // The handle that a parameter is, or points at. A struct that is a result stands for its first
  // field.
  [[nodiscard]] size_t resource_of(const DescribedMember& member) const {
    const DescribedType& type = plan_.types[member.type];
    if (type.kind != "Pointer") return member.type;
    const DescribedType& target = plan_.types[type.target];
    const bool is_wrapped = target.kind == "Struct" && target.count != 0 && !member.is_read;
    return is_wrapped ? plan_.members[target.first].type : type.target;
  }

  void find_resource(const Function& function, const Members& members, DescribedFunction& plan) {
    const Wording& wording = context_.rules.wording;
    const bool creates = has_phrase(function.name, wording.creating_verbs) &&
                         !has_phrase(function.name, wording.lending_verbs);
    const bool destroys = has_phrase(function.name, wording.destroying_verbs);
    for (int index = 0; index < std::ssize(members); ++index) {
      const DescribedMember& each = members[index];
      const size_t resource = resource_of(each);
      if (!is_handle(resource) || each.counter >= 0) continue;
      const bool is_pointed_at = resource != each.type;
      if (creates && plan.made < 0 && is_pointed_at && each.is_written && !each.is_read)
        plan.made = index;
      // An owner comes before what it owns, and a stream after what it frees.
      const bool is_place =
          plan.ended >= 0 && has_phrase(function.parameters[index].name, {"stream"});
      if (destroys && !is_place && (!is_pointed_at || each.is_read)) plan.ended = index;
    }
    if (plan.made >= 0) plan.ended = -1;
  }

  void add_function(const Function& function) {
    using enum Function::Returns;
    Members members;
    if (function.state == Function::State::Skipped) {
      for (const bindgen::Parameter& each : function.declaration->parameters)
        members.push_back({.name = name_of(each.name), .type = type_of(each.type)});
    }
    for (const Parameter& each : function.parameters)
      members.push_back(parameter_of(function, each));
    DescribedFunction plan{.name = name_of(function.name),
                           .result = type_of(function.declaration->result),
                           .first = add_members(members),
                           .count = members.size(),
                           .returns = function.returns == Status && !function.status_is_value
                                          ? "Status"
                                      : function.returns == Function::Returns::Count ? "Count"
                                                                                     : "Value",
                           .denial = api_.as_seen(function.denial.value_or(0))};
    if (function.state != Function::State::Skipped) find_resource(function, members, plan);
    if (const int log = position_of(function.explained_by); log >= 0) {
      const std::vector<Parameter>& parameters = api_.functions[log].parameters;
      if (parameters.size() == 2 && parameters[1].extent.size_query) {
        plan.log = log;
        plan.log_size = position_of(parameters[1].extent.size_query->function);
      }
    }
    plan_.functions.push_back(plan);
  }

  // What no function destroys cannot leak.
  void keep_destroyable() {
    std::set<size_t> destroyable;
    for (const DescribedFunction& each : plan_.functions) {
      if (each.ended >= 0) destroyable.insert(resource_of(plan_.members[each.first + each.ended]));
    }
    for (DescribedFunction& each : plan_.functions) {
      if (each.made >= 0 &&
          !destroyable.contains(resource_of(plan_.members[each.first + each.made])))
        each.made = -1;
    }
  }

  const Context& context_;
  const Model& model_;
  const Api& api_;
  Description plan_;
  std::map<std::string, size_t> names_;
  size_t names_size_ = 0;
  std::map<std::string, size_t> types_;
  std::map<std::string, int> positions_;
};

}  // namespace

Description describe(const Context& context, const Api& api) {
  return Describer(context, api).run();
}

}  // namespace bindgen::api
