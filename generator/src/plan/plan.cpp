#include "plan/plan.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "plan/cython.hpp"
#include "plan/functions.hpp"
#include "plan/types.hpp"
#include "plan/unused_rules.hpp"
#include "plan/values.hpp"

namespace bindgen {
namespace {

std::string status_class(const Context& context) {
  const Library& library = context.rules.library;
  const std::optional<Type> status = context.find_type(library.status);
  if (!status || context.category(*status) != Category::Enum) {
    throw Error(library.location, library.headers[0].file + " declares no enum '" + library.status +
                                      "', which the rules give as its status");
  }
  const auto& members = context.model.enums.at(context.model.resolve(*status).name).enumerators;
  if (is_identifier(library.sentinel) &&
      std::ranges::find(members, library.sentinel, &Enumerator::name) == members.end()) {
    throw Error(library.location, library.status + " has no member '" + library.sentinel + "'");
  }
  return context.class_name(*status);
}

void add_shared_twins(const Library& library, Model& model) {
  for (const auto& [name, original] : library.from_shared) {
    const Function* found = model.find_function(original);
    if (found == nullptr) throw Error(library.location, "there is no function '" + original + "'");
    Function twin = *found;
    twin.name = name;
    twin.doc.summary = "Calls " + original + " in the shared library that is installed here.";
    twin.doc.details = "Raises a RuntimeError where there is none.";
    model.functions.push_back(std::move(twin));
  }
}

}  // namespace

Plan make_plan(Model model, const Rules& rules) {
  add_shared_twins(rules.library, model);
  Context context(model, rules);
  Plan plan{rules.library, status_class(context)};
  plan_types(context, plan);
  plan.value_tables = plan_value_tables(context);
  plan_functions(context, plan);
  plan.cython = plan_cython(context, plan.functions);
  plan.unused_rules = find_unused_rules(context);
  plan.undecided = std::move(context.undecided);
  return plan;
}

}  // namespace bindgen
