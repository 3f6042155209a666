// Plans each wrapper: convert, call, finish, return.

#include <algorithm>

#include "base/text.hpp"
#include "surface/parts.hpp"
#include "surface/wrapper.hpp"

namespace bindgen::surface {
namespace {

using Returns = api::Function::Returns;

void append(Steps& steps, const Steps& more) {
  steps.insert(steps.end(), more.begin(), more.end());
}

std::string wrapper_name(const View& view, const std::string& function) {
  const std::string guest = view.rule.shares_types ? replace_all(view.rule.module, ".", "_") : "";
  return "wrap" + guest + "_" + function;
}

class FunctionPlanner {
 public:
  FunctionPlanner(View& view, const api::Function& c) : wrapper_(view, c), view_(view), c_(c) {}

  Function run() && {
    const bindgen::Function& declaration = *c_.declaration;
    const Names names = view_.names.function(c_.name);
    view_.publish(names, c_.name, declaration.location);
    plan() = {.name = c_.name,
              .python_name = names[0],
              .aliases = {names.begin() + 1, names.end()},
              .deprecated = c_.deprecated,
              .keep_gil = keeps_gil(c_),
              .raises = can_fail() ? split(view_.rule.exception, '.').back() : "",
              .summary = declaration.doc.summary,
              .details = declaration.doc.details,
              .group = declaration.group,
              .wrapper = wrapper_name(view_, c_.name)};
    plan_value();
    for (const api::Parameter& parameter : c_.parameters)
      parts_.push_back(plan_part(wrapper_, parameter));
    check_arguments();
    join_parts();
    annotate();
    return std::move(plan());
  }

 private:
  Function& plan() { return wrapper_.plan; }
  [[nodiscard]] bool returns_status() const {
    return !view_.raises() && c_.returns != Returns::Bare;
  }

  [[nodiscard]] bool can_fail() const {
    return view_.raises() && !c_.status_is_value &&
           (c_.returns == Returns::Status || c_.returns == Returns::Count);
  }

  void plan_value() {
    if (c_.returns == Returns::Status || c_.returns == Returns::Nothing) return;
    value_ = view_.codec(c_.declaration->result);
    if (value_->kind == Codec::Kind::Bytes && view_.choices.text == Choices::Text::ReturnedStr) {
      value_->kind = Codec::Kind::Str;
      value_->returns = "str";
    }
    plan().results.push_back({"result", "", value_->returns});
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    throw Error(c_.declaration->location, c_.name + " " + problem);
  }

  void check_arguments() {
    Scope scope;
    bool after_optional = false;
    for (const Argument& argument : plan().arguments) {
      const std::string c_name =
          argument.parameter + (argument.field.empty() ? "" : "." + argument.field);
      scope.add(argument.name, c_name, c_.declaration->location);
      for (const std::string& alias : argument.aliases)
        scope.add(alias, c_name, c_.declaration->location);
      if (after_optional && argument.default_value.empty()) {
        refuse("would need '" + argument.name + "' after an argument that is optional");
      }
      after_optional = !argument.default_value.empty();
    }
  }

  void add_all(Steps Part::*phase) {
    for (const Part& part : parts_) append(plan().steps, part.*phase);
  }

  void convert_all(const MemorySteps& memory) {
    Steps& steps = plan().steps;
    std::vector<size_t> order = c_.order;
    const auto first = [&](auto is_early) {
      return std::stable_partition(order.begin(), order.end(),
                                   [&](size_t index) { return is_early(c_.parameters[index]); });
    };
    const auto convert = [&](std::vector<size_t>::iterator end) {
      for (auto each = order.begin(); each != end; ++each) append(steps, parts_[*each].convert);
      order.erase(order.begin(), end);
    };
    convert(first([&](const api::Parameter& each) { return each.name == memory.stream; }));
    append(steps, memory.before);
    // A function that tells a count takes the handles.
    if (std::ranges::any_of(c_.parameters, [&](const api::Parameter& each) {
          return !wrapper_.rule_of(each).told_by.empty();
        })) {
      first([](const api::Parameter& each) {
        return each.is_a(shape::Plain::kHandle) && each.is_plain();
      });
    }
    if (!wrapper_.questions.empty()) {
      convert(first(std::mem_fn(&api::Parameter::is_plain)));
      steps.emplace_back(Convert{"Questions", "questions", {"args"}});
      append(steps, wrapper_.questions);
      steps.emplace_back(Invoke{"questions", "finish"});
    }
    append(steps, memory.told);
    convert(order.end());
  }

  [[nodiscard]] Steps plan_notes() {
    Steps steps;
    for (const api::Note& note : c_.notes) {
      steps.emplace_back(Invoke{"kept_until_" + note.until,
                                "note",
                                {note.owner + "_.bits()", std::to_string(identity_of(note.name)),
                                 wrapper_.evaluate(note.value)},
                                "status == 0"});
    }
    return steps;
  }

  void join_parts() {
    Steps& steps = plan().steps;
    const MemorySteps memory = plan_memory(wrapper_);
    const Steps notes = plan_notes();
    convert_all(memory);
    // Only now is it known how many results a failure lacks.
    for (Step& step : steps) {
      auto* early = std::get_if<Return>(&step);
      if (early != nullptr) early->arguments.push_back(std::to_string(plan().results.size()));
    }
    add_all(&Part::prepare);
    add_all(&Part::inspect);
    for (size_t index = 0; index < c_.kept.size(); ++index) {
      const api::Kept& kept = c_.kept[index];
      steps.emplace_back(Convert{"const Kept",
                                 "kept" + std::to_string(index + 1),
                                 {"kept_until_" + kept.until, kept.parameter + "_.bits()"}});
      if (!kept.lends) continue;
      steps.emplace_back(Invoke{
          "args", "blame", {std::to_string(wrapper_.position_of(c_.parameter(kept.parameter)))}});
      steps.emplace_back(Invoke{"kept" + std::to_string(index + 1), "lend", {"args"}});
    }
    append(steps, memory.last);
    add_call();
    append(steps, memory.after);
    for (const auto phase : {&Part::write_back, &Part::keep, &Part::finish}) add_all(phase);
    for (size_t index = 0; index < c_.kept.size(); ++index) {
      const std::string variable = "kept" + std::to_string(index + 1);
      if (c_.kept[index].releases)
        steps.emplace_back(Invoke{variable, "release_if", {"status == 0"}});
      if (c_.kept[index].refreshes) steps.emplace_back(Invoke{variable, "refresh"});
    }
    append(steps, notes);
    if (view_.raises()) add_outcomes();
    Return last{"args.answer", {"status"}};
    if (c_.returns == Returns::Bare) last = {"bare_answer"};
    if (value_) last.arguments.emplace_back("value");
    for (const Part& part : parts_)
      std::ranges::copy(part.results, std::back_inserter(last.arguments));
    if (c_.memory && c_.memory->use == MemoryRule::Use::Result && c_.memory->owners.empty())
      last = {"holding_loans", {"value.python()", "args"}};
    if (!c_.status_is_value || !view_.raises()) steps.emplace_back(std::move(last));
  }

  // The statuses that are not simply raised.
  void add_outcomes() {
    if (!c_.explained_by.empty()) add_explanation();
    if (!c_.denial && !c_.status_is_value) return;
    if (!plan().results.empty()) refuse("has results, so its status cannot be its answer");
    if (c_.denial) {
      plan().results.push_back({"result", "", "bool"});
      plan().steps.emplace_back(Return{
          "make_bool", {"status == 0"}, "status == 0 || status == " + std::to_string(*c_.denial)});
    } else {
      const Codec codec = view_.codec(view_.api.status);
      plan().results.push_back({"status", "", codec.returns});
      plan().steps.emplace_back(Return{"status_as", {codec.code(), "status"}});
    }
  }

  void add_explanation() {
    const auto found =
        std::ranges::find(view_.api.functions, c_.explained_by, &api::Function::name);
    if (found == view_.api.functions.end() || found->parameters.size() != 2 ||
        c_.parameters.empty() || found->parameters[0].c_type != c_.parameters[0].c_type ||
        !found->parameters[1].extent.size_query) {
      refuse("cannot be explained by '" + c_.explained_by +
             "', which must take its first parameter and return a log");
    }
    const Code log = "fetch_log(fn_" + found->parameters[1].extent.size_query->function + ", fn_" +
                     found->name + ", " + parts_[0].pass + ")";
    plan().steps.emplace_back(Return{"args.fail_with_log", {"status", log}, "status != 0"});
  }

  void add_call() {
    std::vector<Code> arguments;
    std::vector<Code> conditions;
    std::vector<Code> agains;
    for (const Part& part : parts_) {
      arguments.push_back(part.pass);
      if (!part.condition.empty()) conditions.push_back(part.condition);
      if (!part.again.empty()) agains.push_back(part.again);
    }
    Call call{wrapper_.call_of(c_, arguments), c_.returns == Returns::Status};
    if (!call.gives_status && (!conditions.empty() || !agains.empty())) {
      refuse("returns no status, so it cannot be asked how much room it needs");
    }
    if (c_.returns == Returns::Count && view_.raises()) {
      call.expression = "const CountOrError value = " + call.expression;
      call.status = "value.status()";
    } else if (value_) {
      call.expression = "const Result value(" + value_->code() + ", " + call.expression + ")";
    }
    call.condition = join(conditions, " && ");
    call.again = join(agains, " | ");  // Each must see the answer.
    plan().steps.emplace_back(std::move(call));
  }

  void annotate() {
    std::vector<Result>& results = plan().results;
    if (returns_status()) {
      const bool may_be_none = std::ranges::any_of(results, [&](const Result& result) {
        if (result.parameter.empty()) return false;
        const auto* one = c_.parameter(result.parameter).as<shape::One>();
        return one == nullptr || !one->diagnostic;
      });
      results.insert(results.begin(),
                     {"status", "", view_.plan.status_enum,
                      may_be_none ? "Where it is not zero, the results after it are None." : ""});
    }
    Names parts(results.size());
    std::ranges::transform(results, parts.begin(), &Result::returns);
    const bool is_bare = !returns_status() && parts.size() == 1;
    plan().annotation = parts.empty() ? "None"
                        : is_bare     ? parts[0]
                                      : "tuple[" + join(parts, ", ") + "]";
  }

  Wrapper wrapper_;
  View& view_;
  const api::Function& c_;
  std::vector<Part> parts_;
  std::optional<Codec> value_;  // Of what the function returns, where that is no status.
};

// A function of the module that calls no library.
void add_helper(View& view, const std::string& name, Argument argument, const std::string& summary,
                Return body) {
  view.publish({name}, name + "()", view.rule.location);
  view.plan.functions.push_back({.name = name,
                                 .python_name = name,
                                 .arguments = {std::move(argument)},
                                 .annotation = "int",
                                 .summary = summary,
                                 .wrapper = wrapper_name(view, name),
                                 .steps = {std::move(body)}});
}

void add_helpers(View& view) {
  if (view.choices.handles == Choices::Handles::Class) {
    add_helper(view, "sizeof", {.name = "objType", .accepts = "type"},
               "The size in bytes of the C type behind a struct, handle or integer class.",
               {"size_of", {"args[0]"}});
  }
  const auto add_checker = [&](const std::string& name, const std::string& unless,
                               int64_t excused) {
    if (view.plan.exceptions.empty()) {
      throw Error(view.rule.location, "'" + name + "' needs a style that raises");
    }
    add_helper(view, name, {.name = "status", .accepts = "Integer"},
               "Raises the exception for a status, unless that is " + unless + ". Returns 0.",
               {"args.check_status", {"args[0]", std::to_string(excused)}});
  };
  if (!view.rule.checker.empty()) add_checker(view.rule.checker, "zero", 0);
  if (view.rule.size_checker.empty()) return;
  if (!view.api.too_small) throw Error(view.rule.location, "a 'size_checker' needs 'too_small'");
  add_checker(view.rule.size_checker, "zero or " + view.context.rules.library.too_small,
              *view.api.too_small);
}

}  // namespace

void plan_functions(View& view) {
  for (const api::Function& function : view.api.functions) {
    if (function.state == api::Function::State::Skipped) continue;
    Function plan = FunctionPlanner(view, function).run();
    view.plan.functions.push_back(std::move(plan));
  }
  add_helpers(view);
}

}  // namespace bindgen::surface
