#include "plan/functions.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "plan/counts.hpp"
#include "plan/names.hpp"
#include "plan/parameters.hpp"
#include "plan/relations.hpp"
#include "plan/shapes.hpp"

namespace bindgen {
namespace {

using Kind = Type::Kind;

std::string compact_spelling(const Model& model, const Type& type) {
  std::string spelling = model.spell(type);
  for (const std::string_view keyword : {"struct ", "union ", "enum "}) {
    if (const size_t at = spelling.find(keyword); at != std::string::npos) {
      spelling.erase(at, keyword.size());
    }
  }
  std::erase(spelling, ' ');
  return spelling;
}

class FunctionPlanner {
 public:
  FunctionPlanner(Context& context, const Plan& library, const Function& function)
      : context_(context), library_(library), function_(function) {}

  FunctionPlan run() && {
    const Library& library = context_.rules.library;
    const FunctionRule* rule = context_.last_match(
        context_.rules.functions,
        [&](const FunctionRule& rule) { return rule.name.match(function_.name); });
    plan_ = {.name = function_.name,
             .python_name = python_function_name(library, function_.name),
             .symbol = function_.symbol,
             .per_thread_symbol = function_.per_thread_symbol,
             .compiled_in = function_.is_inline && library.fallback_symbol.empty(),
             .from_shared = library.from_shared.contains(function_.name),
             .c_type = context_.model.spell(function_type(function_)),
             .state = "bound",
             .keep_gil = rule != nullptr && rule->keep_gil,
             .deprecated = function_.deprecated,
             .summary = function_.doc.summary,
             .details = function_.doc.details};
    if (rule != nullptr && !rule->skip.empty()) {
      plan_.state = "skipped";
      plan_.reason = rule->skip;
      return std::move(plan_);
    }
    plan_result(rule != nullptr && rule->bare);
    for (size_t index = 0; index < function_.parameters.size(); ++index) add_parameter(index);
    relate();
    annotate();
    return std::move(plan_);
  }

 private:
  void plan_result(bool bare) {
    const Type status = *context_.find_type(context_.rules.library.status);
    if (context_.model.resolve(function_.result).name == context_.model.resolve(status).name) {
      plan_.returns = "status";
    } else if (function_.result.is(Kind::Void)) {
      plan_.returns = "nothing";
    } else {
      plan_.returns = bare ? "bare" : "value";
      plan_.result = context_.codec(function_.result);
      if (context_.rules.library.is_pythonic() && plan_.result->kind == "Text") {
        plan_.result->kind = "Str";
        plan_.result->returns = "str";
      }
    }
  }

  void add_parameter(size_t index) {
    const Parameter& parameter = function_.parameters[index];
    const std::string type = compact_spelling(context_.model, parameter.type);
    const ParameterRule* named =
        context_.last_match(context_.rules.parameters, [&](const ParameterRule& rule) {
          return rule.function.match(function_.name) && rule.name.match(parameter.name) &&
                 (rule.type.choices.empty() || rule.type.names_exactly(type));
        });
    rules_.push_back(named);
    const ParameterRule rule =
        named != nullptr ? *named : rule_by_shape(context_, function_, index);
    plan_.parameters.emplace_back();
    try {
      plan_.parameters[index] = plan_parameter(context_, library_, function_, index, rule);
      if (rule.role == Role::Undecided) report(index, "nothing tells what it points at");
    } catch (const Misfit& misfit) {
      give_up(index, rule.role, misfit.reason);
    }
  }

  // A role that does not fit is an error where a rule asked for it by the function's name. A
  // pattern or a shape only met a function that it was not made for.
  void give_up(size_t index, Role role, const std::string& reason) {
    const Parameter& parameter = function_.parameters[index];
    const ParameterRule* rule = rules_[index];
    const bool is_pointer = context_.model.resolve(parameter.type).is(Kind::Pointer);
    const std::string problem = "the role '" + std::string(name_of(role)) + "' does not fit " +
                                context_.model.spell(parameter.type, parameter.name) + " of " +
                                function_.name + ": " + reason;
    if (!is_pointer ||
        (rule != nullptr && (rule->must_match || rule->function.names_exactly(function_.name)))) {
      throw Error(rule != nullptr ? rule->location : function_.location, problem);
    }
    plan_.parameters[index] = plan_parameter(context_, library_, function_, index, {});
    report(index, problem);
  }

  void report(size_t index, const std::string& problem) {
    const Parameter& parameter = function_.parameters[index];
    const bool is_const = context_.model.resolve(parameter.type).target().is_const;
    plan_.state = "undecided";
    context_.undecided.push_back(
        {function_.location,
         function_.name + "(" + context_.model.spell(parameter.type, parameter.name) + ")",
         problem + ", so it is a raw address",
         "[[parameter]]\nfunction = \"" + function_.name + "\"\nname = \"" + parameter.name +
             "\"\nrole = " +
             (is_const ? R"("array"  # with a count; or "struct_pointer", "address")"
                       : R"("result"  # or "array_result", "array", "struct_pointer", "in_out")") +
             "\n"});
  }

  // Giving one parameter up can leave another without its partner, so this goes on until calm.
  void relate() {
    while (const std::optional<Conflict> conflict = relate_parameters(plan_)) {
      if (plan_.state == "undecided") rules_[conflict->index] = nullptr;  // Not the rule's fault.
      give_up(conflict->index, plan_.parameters[conflict->index].role, conflict->reason);
    }
  }

  void annotate() {
    const bool is_pythonic = context_.rules.library.is_pythonic();
    std::vector<std::string> parts;
    if (!is_pythonic && plan_.returns != "bare") parts.push_back(library_.status_class);
    if (plan_.result) parts.push_back(plan_.result->returns);
    for (const ParameterPlan& parameter : plan_.parameters) {
      if (is_result(parameter.role)) parts.push_back(parameter.returns);
    }
    const bool is_bare = (is_pythonic || plan_.returns == "bare") && parts.size() == 1;
    plan_.annotation = parts.empty() ? "None"
                       : is_bare     ? parts[0]
                                     : "tuple[" + join(parts, ", ") + "]";
  }

  Context& context_;
  const Plan& library_;
  const Function& function_;
  std::vector<const ParameterRule*> rules_;
  FunctionPlan plan_;
};

std::string handle_type(const Type& type) {
  return type.is(Kind::Pointer) ? type.target().name : type.name;
}

// Whatever a handle keeps alive is released by one function. Where the library writes to it, all
// others that take the handle refresh it too.
void plan_keeping(const Model& model, const Function& keeper, const ParameterPlan& kept,
                  Plan& plan) {
  if (std::ranges::find(plan.keepers, kept.until) != plan.keepers.end()) return;
  plan.keepers.push_back(kept.until);
  const std::string owner = handle_type(find_parameter(keeper, kept.owner).type);
  for (size_t index = 0; index < plan.functions.size(); ++index) {
    FunctionPlan& function = plan.functions[index];
    const bool releases = function.name == kept.until;
    if (!releases && kept.role != Role::OptionValues) continue;
    for (size_t position = 0; position < function.parameters.size(); ++position) {
      const ParameterPlan& parameter = function.parameters[position];
      const bool takes_handle = parameter.role == Role::Handle ||
                                parameter.role == Role::Reference ||
                                parameter.role == Role::ByValue;
      if (takes_handle && handle_type(model.functions[index].parameters[position].type) == owner) {
        function.kept.push_back({kept.until, parameter.name, releases});
      }
    }
  }
}

}  // namespace

void plan_functions(Context& context, Plan& plan) {
  for (const Function& function : context.model.functions) {
    plan.functions.push_back(FunctionPlanner(context, plan, function).run());
  }
  for (size_t index = 0; index < plan.functions.size(); ++index) {
    for (const ParameterPlan& parameter : plan.functions[index].parameters) {
      if (parameter.until.empty()) continue;
      plan_keeping(context.model, context.model.functions[index], parameter, plan);
    }
  }
}

}  // namespace bindgen
