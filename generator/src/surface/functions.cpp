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

class FunctionPlanner {
 public:
  FunctionPlanner(View& view, const api::Function& c) : wrapper_{view, c}, view_(view), c_(c) {}

  Function run() && {
    const bindgen::Function& declaration = *c_.declaration;
    const Names names = view_.names.function(c_.name);
    view_.publish(names, c_.name, declaration.location);
    plan() = {.name = c_.name,
              .python_name = names[0],
              .aliases = {names.begin() + 1, names.end()},
              .deprecated = c_.deprecated,
              .raises = c_.returns == Returns::Status ? view_.rule.exception : "",
              .summary = declaration.doc.summary,
              .details = declaration.doc.details};
    plan_call();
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

  void plan_call() {
    call_ = {c_.name, {}, c_.keep_gil, c_.returns == Returns::Status};
    if (c_.returns != Returns::Value && c_.returns != Returns::Bare) return;
    Codec codec = view_.codec(c_.declaration->result);
    if (codec.kind == Codec::Kind::Text && view_.choices.text == Choices::Text::ReturnedStr) {
      codec.kind = Codec::Kind::Str;
      codec.returns = "str";
    }
    call_.value_codec = codec.code();
    plan().results.push_back({"result", "", codec.returns});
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

  void join_parts() {
    Steps& steps = plan().steps;
    for (const size_t index : c_.order) append(steps, parts_[index].convert);
    // Only now is it known how many results a failure lacks.
    for (Step& step : steps) {
      auto* early = std::get_if<Return>(&step);
      if (early != nullptr && !view_.raises())
        early->arguments.push_back(std::to_string(plan().results.size()));
    }
    add_all(&Part::prepare);
    for (size_t index = 0; index < c_.kept.size(); ++index) {
      const api::Kept& kept = c_.kept[index];
      steps.emplace_back(Convert{"const Kept",
                                 "kept" + std::to_string(index + 1),
                                 {"kept_until_" + kept.until, kept.parameter + "_.bits()"}});
    }
    add_call();
    for (const auto phase : {&Part::write_back, &Part::keep, &Part::finish}) add_all(phase);
    for (size_t index = 0; index < c_.kept.size(); ++index) {
      const std::string variable = "kept" + std::to_string(index + 1);
      steps.emplace_back(c_.kept[index].releases ? Invoke{variable, "release_if", {"status == 0"}}
                                                 : Invoke{variable, "refresh"});
    }
    Return last{returns_status() ? "status_and" : "raise_or", {"status"}};
    if (!call_.value_codec.empty()) last.arguments.emplace_back("value");
    for (const Part& part : parts_)
      std::ranges::copy(part.results, std::back_inserter(last.arguments));
    steps.emplace_back(std::move(last));
  }

  void add_call() {
    std::vector<Code> conditions;
    std::vector<Code> agains;
    for (const Part& part : parts_) {
      call_.arguments.push_back(part.pass);
      if (!part.condition.empty()) conditions.push_back(part.condition);
      if (!part.again.empty()) agains.push_back(part.again);
    }
    if (!call_.gives_status && (!conditions.empty() || !agains.empty())) {
      refuse("returns no status, so it cannot be asked how much room it needs");
    }
    call_.condition = join(conditions, " && ");
    call_.again = join(agains, " | ");  // Each must see the answer.
    plan().steps.emplace_back(call_);
  }

  void annotate() {
    std::vector<Result>& results = plan().results;
    if (returns_status()) {
      const bool may_be_none = std::ranges::any_of(results, [&](const Result& result) {
        return !result.parameter.empty() && !c_.parameter(result.parameter).diagnostic;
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
  Call call_;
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
    if (!view.raises()) throw Error(view.rule.location, "'" + name + "' needs a style that raises");
    add_helper(view, name, {.name = "status", .accepts = "Integer"},
               "Raises the exception for a status, unless that is " + unless + ". Returns 0.",
               {"check_status", {"args[0]", std::to_string(excused)}});
  };
  if (!view.rule.checker.empty()) add_checker(view.rule.checker, "zero", 0);
  if (view.rule.size_checker.empty()) return;
  if (!view.api.too_small) throw Error(view.rule.location, "a 'size_checker' needs 'too_small'");
  add_checker(view.rule.size_checker, "zero or " + view.context.rules.library.too_small,
              *view.api.too_small);
}

}  // namespace

bool Wrapper::is_hidden_count(const api::Parameter& parameter) const {
  if (!view.hides_counts()) return false;
  return std::ranges::any_of(c.parameters, [&](const api::Parameter& other) {
    if (!other.is_counted_by(parameter.name)) return false;
    if (parameter.role == Role::Number) {
      return (other.role == Role::Array || other.role == Role::Batch) && !other.optional &&
             !other.accepts_address;
    }
    return parameter.role == Role::InOut &&
           (other.role == Role::ArrayResult || other.role == Role::TextResult ||
            other.role == Role::Result);
  });
}

size_t Wrapper::position_of(const api::Parameter& parameter) const {
  size_t position = 0;
  for (const api::Parameter* other = c.parameters.data(); other != &parameter; ++other) {
    const bool is_whole = info_of(other->role).supplier == Supplier::Caller;
    position += is_whole ? (is_hidden_count(*other) ? 0 : 1) : other->takes.size();
  }
  return position;
}

void plan_functions(View& view) {
  for (const api::Function& function : view.api.functions) {
    if (function.state == api::Function::State::Skipped) continue;
    Function plan = FunctionPlanner(view, function).run();
    view.plan.functions.push_back(std::move(plan));
  }
  add_helpers(view);
}

}  // namespace bindgen::surface
