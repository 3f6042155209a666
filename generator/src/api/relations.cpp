#include "api/relations.hpp"

#include <algorithm>

namespace bindgen::api {
namespace {

using Roles = std::initializer_list<Role>;

bool is_one_of(Role role, Roles roles) { return std::ranges::find(roles, role) != roles.end(); }

std::vector<std::string> named_in_formulas(const Parameter& parameter) {
  const Operand operand = parameter.operand.value_or(Operand{});
  std::vector<std::string> names;
  for (const Count& formula : {parameter.count, operand.stride, operand.on_device,
                               operand.typed_by.value_or(ElementChoice{}).formula,
                               operand.complex_with.value_or(ElementChoice{}).formula}) {
    for (const Term& term : formula) {
      if (term.kind == Term::Kind::Parameter) names.push_back(term.text);
    }
  }
  return names;
}

class Relations {
 public:
  explicit Relations(Function& function) : function_(function), all_(function.parameters) {}

  std::optional<Conflict> run() {
    for (size_t index = 0; index < all_.size(); ++index) {
      if (std::string reason = check(all_[index]); !reason.empty()) return Conflict{index, reason};
    }
    function_.order.clear();
    for (size_t index = 0; index < all_.size(); ++index) visit(index);
    return std::nullopt;
  }

 private:
  [[nodiscard]] size_t index_of(const std::string& name) const {
    return std::ranges::find(all_, name, &Parameter::name) - all_.begin();
  }

  [[nodiscard]] bool has_role(const std::string& name, Roles roles) const {
    const size_t index = index_of(name);
    return index < all_.size() && is_one_of(all_[index].role, roles);
  }

  // Gives `name` that of the only parameter with one of the roles.
  bool find_only(Roles roles, std::string& name) const {
    const auto fits = [&](const Parameter& other) { return is_one_of(other.role, roles); };
    if (std::ranges::count_if(all_, fits) != 1) return false;
    name = std::ranges::find_if(all_, fits)->name;
    return true;
  }

  // A struct's count is checked when all is converted, so it may name the fields of any struct.
  [[nodiscard]] bool can_count(const std::string& name, const Parameter& counted) const {
    if (counted.operand) return all_[index_of(name)].is_plain();
    if (const size_t dot = name.find('.'); dot != std::string::npos)
      return counted.role == Role::Struct && has_role(name.substr(0, dot), {Role::Struct});
    if (has_role(name, {Role::Address})) {
      const Count& own = all_[index_of(name)].count;
      return std::ranges::count(own, Term::Kind::Parameter, &Term::kind) == 0;
    }
    return has_role(name, {Role::Number, Role::Handle, Role::InOut, Role::Constant}) &&
           all_[index_of(name)].count.empty();
  }

  // What the parameter lacks, or nothing.
  std::string check(Parameter& parameter) {
    for (const std::string& name : named_in_formulas(parameter)) {
      if (!can_count(name, parameter)) return "its count '" + name + "' is not an argument";
    }
    if (!parameter.filled.empty() && !has_role(parameter.filled, {Role::Result})) {
      return "its 'filled' must name a result";
    }
    for (const std::string& name : size_arguments(parameter)) {
      if (!name.empty() && !has_role(name, {Role::Number, Role::Enum, Role::Handle})) {
        return "'" + name + "' cannot be passed on to " + parameter.size_query->function;
      }
    }
    if (parameter.selector && !has_role(parameter.selector->key, {Role::Enum, Role::Array})) {
      return "its attribute '" + parameter.selector->key + "' is not an argument";
    }
    if (!parameter.item_sizes.empty() && !has_role(parameter.item_sizes, {Role::Array})) {
      return "its 'item_sizes' must name an array";
    }
    if (parameter.lifetime && !parameter.lifetime->options.empty() &&
        !has_role(parameter.lifetime->options, {Role::Array})) {
      return "its options '" + parameter.lifetime->options + "' are no array";
    }
    const std::string owner = parameter.lifetime ? parameter.lifetime->owner : "";
    if (!owner.empty() && !has_role(owner, {Role::Handle, Role::Result})) {
      return "its owner '" + owner + "' is neither a handle nor a result";
    }
    return check_pair(parameter);
  }

  std::string check_pair(Parameter& parameter) {
    std::string& other = parameter.depends_on;
    switch (parameter.role) {
      case Role::Callback: {
        Callback& callback = *parameter.callback;
        return !callback.takes_user_data() || find_only({Role::UserData}, callback.user_data)
                   ? ""
                   : "it needs one 'user_data'";
      }
      case Role::UserData:
        return find_only({Role::Callback}, other) ? "" : "it needs one 'callback'";
      case Role::ValueSize:
        return find_only({Role::TypedValue, Role::TypedResult}, other) ? ""
                                                                       : "it needs one typed value";
      case Role::InOut: {
        const auto is_its_result = [&](const Parameter& each) {
          return !each.is_given() && each.is_counted_by(parameter.name);
        };
        return parameter.initial == 0 || std::ranges::any_of(all_, is_its_result)
                   ? ""
                   : "only the count of a result takes an 'initial'";
      }
      case Role::LentArray:
        return has_role(other, {Role::Result}) ? "" : "its count is not a result";
      case Role::TypedResults:
        return other.empty() || has_role(other, {Role::Array})
                   ? ""
                   : "its 'count' must name the array of sizes";
      case Role::Result:
        return parameter.count.empty() || (parameter.count.size() == 1 &&
                                           has_role(parameter.count[0].text, {Role::InOut}))
                   ? ""
                   : "its 'count' must name the 'in_out' that holds its size in bytes";
      default: return "";
    }
  }

  static std::vector<std::string> size_arguments(const Parameter& parameter) {
    return parameter.size_query ? parameter.size_query->arguments : std::vector<std::string>();
  }

  // The checks above admit only dependencies on simpler roles, so there is no cycle.
  void visit(size_t index) {
    if (std::ranges::find(function_.order, index) != function_.order.end()) return;
    const Parameter& parameter = all_[index];
    std::vector<std::string> needs = size_arguments(parameter);
    if (parameter.role != Role::Struct)
      std::ranges::copy(named_in_formulas(parameter), std::back_inserter(needs));
    if (parameter.selector) needs.push_back(parameter.selector->key);
    needs.push_back(parameter.depends_on);
    if (parameter.lifetime && parameter.lifetime->until.empty()) {
      needs.push_back(parameter.lifetime->owner);
    }
    for (const std::string& name : needs) {
      if (!name.empty()) visit(index_of(name));
    }
    function_.order.push_back(index);
  }

  Function& function_;
  std::vector<Parameter>& all_;
};

}  // namespace

std::optional<Conflict> relate_parameters(Function& function) { return Relations(function).run(); }

}  // namespace bindgen::api
