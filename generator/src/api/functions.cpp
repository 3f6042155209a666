#include "api/functions.hpp"

#include <algorithm>

#include "api/counts.hpp"
#include "api/inference/shapes.hpp"
#include "api/keeping.hpp"
#include "api/memory.hpp"
#include "api/parameters.hpp"
#include "api/relations.hpp"
#include "api/status.hpp"
#include "api/suggestions.hpp"
#include "base/text.hpp"

namespace bindgen::api {
namespace {

using Kind = Type::Kind;
using State = Function::State;

class FunctionPlanner {
 public:
  FunctionPlanner(Context& context, const Api& api, const bindgen::Function& function)
      : context_(context), api_(api), function_(function) {}

  Function run() && {
    const Library& library = context_.rules.library;
    const FunctionRule* rule = context_.last_match(
        context_.rules.functions,
        [&](const FunctionRule& rule) { return rule.name.match(function_.name); });
    plan_ = {.declaration = &function_,
             .rule = rule,
             .name = function_.name,
             .symbol = function_.label.empty() ? function_.symbol : function_.label,
             .declared_name = function_.symbol,
             .per_thread_symbol = function_.per_thread_symbol,
             .c_type = context_.model.spell(function_type(function_)),
             .result_size = function_.result.size,
             .compiled_in = function_.is_inline && library.fallback_symbol.empty(),
             .from_shared = library.from_shared.contains(function_.name),
             .is_hidden = function_.is_hidden,
             .deprecated = function_.deprecated,
             .returns = what_it_returns(rule != nullptr && rule->bare)};
    if (rule != nullptr) apply(*rule);
    if (!plan_.compiled_in && library.soname.empty() && library.static_archive.empty())
      throw Error(library.location,
                  "the key 'soname' is missing, and " + plan_.name + " is not inline");
    if (plan_.state == State::Skipped) return std::move(plan_);
    for (size_t index = 0; index < function_.parameters.size(); ++index) add_parameter(index);
    withdraw_split_results();
    relate();
    return std::move(plan_);
  }

 private:
  [[nodiscard]] Function::Returns what_it_returns(bool bare) const {
    using enum Function::Returns;
    // An integer may be a value, though others of its type are statuses.
    if (is_status(context_, api_, function_.result) && !(bare && context_.is_integer(api_.status)))
      return Status;
    if (function_.result.is(Kind::Void)) return Nothing;
    return bare ? Bare : Value;
  }

  void apply(const FunctionRule& rule) {
    plan_.reason = rule.skip;
    if (!rule.skip.empty()) plan_.state = State::Skipped;
    if (!rule.per_thread_symbol.empty()) plan_.per_thread_symbol = rule.per_thread_symbol;
    describe_outcome(rule);
    plan_.const_in_cython = rule.const_in_cython;
    for (const std::string& name : rule.const_in_cython) {
      try {
        if (!find_parameter(function_, name).type.is(Kind::Pointer))
          throw Misfit{"it is no pointer"};
      } catch (const Misfit& misfit) {
        throw Error(rule.location, "'" + name + "' cannot gain a const: " + misfit.reason);
      }
    }
  }

  void describe_outcome(const FunctionRule& rule) {
    const auto require = [&](bool condition, const std::string& problem) {
      if (!condition) throw Error(rule.location, function_.name + " " + problem);
    };
    if (rule.returns_count) {
      require(context_.is_integer(function_.result) &&
                  context_.model.resolve(function_.result).is_signed,
              "returns no signed integer");
      plan_.returns = Function::Returns::Count;
    }
    if (rule.answer.empty() && rule.explained_by.empty()) return;
    require(plan_.returns == Function::Returns::Status, "returns no status");
    plan_.explained_by = rule.explained_by;
    plan_.status_is_value = rule.answer == "*";
    if (rule.answer.empty() || plan_.status_is_value) return;
    const std::optional<int64_t> denial = context_.find_integer(rule.answer);
    require(denial.has_value(), "cannot answer '" + rule.answer + "', which is no status");
    plan_.denial = api_.as_seen(denial.value_or(0));
  }

  void add_parameter(size_t index) {
    const bindgen::Parameter& parameter = function_.parameters[index];
    const std::string type = context_.compact_spelling(parameter.type);
    const ParameterRule* named =
        context_.last_match(context_.rules.parameters, [&](const ParameterRule& rule) {
          return rule.function.match(function_.name) && rule.name.match(parameter.name) &&
                 (rule.type.choices.empty() || rule.type.names_exactly(type));
        });
    rules_.push_back(named);
    const Guess guess = named != nullptr ? Guess{*named} : guess_role(context_, function_, index);
    const ParameterRule& rule = guess.rule;
    plan_.parameters.emplace_back();
    try {
      plan_.parameters[index] = plan_parameter(context_, api_, function_, index, rule);
      plan_.parameters[index].source = {named, guess.evidence};
      if (rule.role == Role::Undecided) report(index, "nothing tells what it points at");
    } catch (const Misfit& misfit) {
      give_up(index, name_of(rule.role), misfit.reason);
    }
  }

  // A role that does not fit is an error where a rule asked for it by the function's name. A
  // pattern or a shape only met a function that it was not made for.
  void give_up(size_t index, std::string_view role, const std::string& reason) {
    const bindgen::Parameter& parameter = function_.parameters[index];
    const ParameterRule* rule = rules_[index];
    const bool is_pointer = context_.model.resolve(parameter.type).is(Kind::Pointer);
    const std::string problem = "the role '" + std::string(role) + "' does not fit " +
                                context_.model.spell(parameter.type, parameter.name) + " of " +
                                function_.name + ": " + reason;
    if (!is_pointer ||
        (rule != nullptr && (rule->must_match || rule->function.names_exactly(function_.name)))) {
      throw Error(rule != nullptr ? rule->location : function_.location, problem);
    }
    plan_.parameters[index] = plan_parameter(context_, api_, function_, index, {});
    report(index, problem);
  }

  void report(size_t index, const std::string& problem) {
    const bindgen::Parameter& parameter = function_.parameters[index];
    plan_.state = State::Undecided;
    context_.undecided.push_back(
        {function_.location,
         function_.name + "(" + context_.model.spell(parameter.type, parameter.name) + ")",
         problem + ", so it is a raw address", suggest_rule(context_, api_, function_, index),
         parameter});
  }

  // Where only names tell like pointers apart, a result for some of them would be a surprise.
  void withdraw_split_results() {
    std::vector<Parameter>& all = plan_.parameters;
    for (size_t index = 0; index < all.size(); ++index) {
      const auto is_open_twin = [&](const Parameter& other) {
        return other.is_undecided() && other.c_type == all[index].c_type;
      };
      if (all[index].is_result() && rules_[index] == nullptr && all[index].doc.empty() &&
          std::ranges::any_of(all, is_open_twin))
        give_up(index, all[index].role, "another pointer of its type is undecided");
    }
  }

  // Giving one parameter up can leave another without its partner, so this goes on until calm.
  void relate() {
    while (const std::optional<Conflict> conflict = relate_parameters(plan_)) {
      if (plan_.state == State::Undecided)
        rules_[conflict->index] = nullptr;  // Not the rule's fault.
      give_up(conflict->index, plan_.parameters[conflict->index].role, conflict->reason);
    }
  }

  Context& context_;
  const Api& api_;
  const bindgen::Function& function_;
  std::vector<const ParameterRule*> rules_;
  Function plan_;
};

}  // namespace

void plan_functions(Context& context, Api& api) {
  for (const bindgen::Function& function : context.model.functions) {
    api.functions.push_back(FunctionPlanner(context, api, function).run());
  }
  merge_suggestions(context, api);
  plan_keeping(context, api);
  for (Function& function : api.functions) plan_memory(context, function);
}

}  // namespace bindgen::api
