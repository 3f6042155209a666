#include "plan/relations.hpp"

#include <algorithm>

namespace bindgen {
namespace {

using Roles = std::initializer_list<Role>;

bool is_one_of(Role role, Roles roles) { return std::ranges::find(roles, role) != roles.end(); }

class Relations {
 public:
  explicit Relations(FunctionPlan& function) : function_(function), all_(function.parameters) {}

  std::optional<Conflict> run() {
    for (size_t index = 0; index < all_.size(); ++index) {
      if (std::string reason = check(all_[index]); !reason.empty()) return Conflict{index, reason};
    }
    assign_positions();
    function_.order.clear();
    for (size_t index = 0; index < all_.size(); ++index) visit(index);
    return std::nullopt;
  }

 private:
  [[nodiscard]] size_t index_of(const std::string& name) const {
    return std::ranges::find(all_, name, &ParameterPlan::name) - all_.begin();
  }

  [[nodiscard]] bool has_role(const std::string& name, Roles roles) const {
    const size_t index = index_of(name);
    return index < all_.size() && is_one_of(all_[index].role, roles);
  }

  // Pairs `parameter` with the only one of the given roles.
  bool pair(ParameterPlan& parameter, Roles roles) {
    const auto fits = [&](const ParameterPlan& other) { return is_one_of(other.role, roles); };
    if (std::ranges::count_if(all_, fits) != 1) return false;
    parameter.partner = std::ranges::find_if(all_, fits)->name;
    return true;
  }

  // What the parameter lacks, or nothing.
  std::string check(ParameterPlan& parameter) {
    for (const Term& term : parameter.count) {
      if (term.kind == "parameter" &&
          !has_role(term.text, {Role::Number, Role::Handle, Role::InOut})) {
        return "its count '" + term.text + "' is not an argument";
      }
    }
    for (const std::string& name : parameter.size_arguments) {
      if (!has_role(name, {Role::Number, Role::Enum, Role::Handle})) {
        return "'" + name + "' cannot be passed on to " + parameter.size_function;
      }
    }
    if (!parameter.key.empty() && !has_role(parameter.key, {Role::Enum, Role::Array})) {
      return "its attribute '" + parameter.key + "' is not an argument";
    }
    if (!parameter.owner.empty() && !has_role(parameter.owner, {Role::Handle, Role::Result})) {
      return "its owner '" + parameter.owner + "' is neither a handle nor a result";
    }
    return check_pair(parameter);
  }

  std::string check_pair(ParameterPlan& parameter) {
    switch (parameter.role) {
      case Role::Callback: {
        const auto& arguments = parameter.callback->arguments;
        const bool needs_data =
            std::ranges::count(arguments, "UserData", &CallbackArgumentPlan::form) != 0;
        return !needs_data || pair(parameter, {Role::UserData}) ? "" : "it needs one 'user_data'";
      }
      case Role::UserData:
        return pair(parameter, {Role::Callback}) ? "" : "it needs one 'callback'";
      case Role::ValueSize:
        return pair(parameter, {Role::TypedValue, Role::TypedResult}) ? ""
                                                                      : "it needs one typed value";
      case Role::LentArray:
        return has_role(parameter.partner, {Role::Result}) ? "" : "its count is not a result";
      case Role::TypedResults:
        return parameter.partner.empty() || has_role(parameter.partner, {Role::Array})
                   ? ""
                   : "its 'count' must name the array of sizes";
      default: return "";
    }
  }

  // A capacity that comes last may be left out, which asks the library for the count alone.
  void assign_positions() {
    ParameterPlan* last = nullptr;
    int position = 0;
    for (ParameterPlan& parameter : all_) {
      parameter.position = is_argument(parameter.role) ? position++ : -1;
      if (is_argument(parameter.role)) last = &parameter;
    }
    if (last == nullptr || last->role != Role::InOut) return;
    last->has_default = std::ranges::any_of(all_, [&](const ParameterPlan& array) {
      return array.role == Role::ArrayResult && array.count.size() == 1 &&
             array.count[0].text == last->name;
    });
  }

  // The checks above admit only dependencies on simpler roles, so there is no cycle.
  void visit(size_t index) {
    if (std::ranges::find(function_.order, index) != function_.order.end()) return;
    const ParameterPlan& parameter = all_[index];
    std::vector<std::string> needs = parameter.size_arguments;
    for (const Term& term : parameter.count) {
      if (term.kind == "parameter") needs.push_back(term.text);
    }
    needs.push_back(parameter.key);
    if (parameter.role != Role::Callback) needs.push_back(parameter.partner);
    if (parameter.until.empty()) needs.push_back(parameter.owner);
    for (const std::string& name : needs) {
      if (!name.empty()) visit(index_of(name));
    }
    function_.order.push_back(index);
  }

  FunctionPlan& function_;
  std::vector<ParameterPlan>& all_;
};

}  // namespace

std::optional<Conflict> relate_parameters(FunctionPlan& function) {
  return Relations(function).run();
}

}  // namespace bindgen
