// Decides which of a function's parameters are arguments in Python.

#include <algorithm>

#include "base/text.hpp"
#include "surface/wrapper.hpp"

namespace bindgen::surface {

Wrapper::Wrapper(View& view, const api::Function& c) : view(view), c(c) {
  static const ArgumentRule kNone;
  for (const api::Parameter& parameter : c.parameters) {
    const ArgumentRule* rule =
        view.context.last_match(view.context.rules.arguments, [&](const ArgumentRule& each) {
          return each.surface.match(view.rule.module) && each.name.match(parameter.name) &&
                 each.function.match(c.name);
        });
    rules_.push_back(rule != nullptr ? rule : &kNone);
  }
}

const ArgumentRule& Wrapper::rule_of(const api::Parameter& parameter) const {
  return *rules_[&parameter - c.parameters.data()];
}

const api::Parameter* Wrapper::measured_list(const api::Parameter& parameter) const {
  const bool is_number =
      parameter.is_a(shape::Plain::kNumber) || parameter.is_a(shape::Plain::kHandle);
  if (!view.hides_counts() || !is_number || rule_of(parameter).shown) return nullptr;
  const api::Parameter* found = nullptr;
  for (const api::Parameter& list : c.parameters) {
    if (!list.is_counted_by(parameter.name) || !list.is<shape::Many>() || !list.is_given())
      continue;
    if (found == nullptr || (found->optional && !list.optional)) found = &list;
  }
  return found;
}

bool Wrapper::is_hidden_count(const api::Parameter& parameter) const {
  const ArgumentRule& rule = rule_of(parameter);
  if (!rule.value.empty() || !rule.told_by.empty() || measured_list(parameter) != nullptr) {
    return true;
  }
  return view.hides_counts() && !rule.shown && parameter.is<shape::One>(Direction::InOut) &&
         std::ranges::any_of(c.parameters, [&](const api::Parameter& other) {
           return other.is_counted_by(parameter.name) && other.direction == Direction::Out &&
                  !other.is<shape::Typed>();
         });
}

bool Wrapper::is_fetched(const api::Parameter& parameter) const {
  return view.hides_counts() && parameter.is<shape::Bytes>(Direction::InOut);
}

bool Wrapper::is_argument(const api::Parameter& parameter) const {
  return parameter.is_given() && !is_hidden_count(parameter) && !is_fetched(parameter);
}

size_t Wrapper::position_of(const api::Parameter& parameter) const {
  size_t position = 0;
  for (const api::Parameter* other = c.parameters.data(); other != &parameter; ++other) {
    position += other->is_given() ? (is_argument(*other) ? 1 : 0) : other->taken_fields().size();
  }
  return position;
}

// Python lets only the last arguments be left out.
std::string Wrapper::default_of(const api::Parameter& parameter) const {
  const bool is_among_last = std::all_of(
      &parameter, c.parameters.data() + c.parameters.size(), [&](const api::Parameter& later) {
        const bool is_only_a_result = later.is<shape::Operand>(Direction::InOut) && later.optional;
        return is_argument(later) ? rule_of(later).optional || is_only_a_result
                                  : later.taken_fields().empty();
      });
  if (!is_among_last) return "";
  return view.model.resolve(parameter.type).is(Type::Kind::Pointer) ? "None" : "0";
}

Code Wrapper::argument_of(const api::Parameter& parameter) const {
  const std::string position = std::to_string(position_of(parameter));
  const std::string fallback = default_of(parameter);
  if (fallback.empty()) return "args[" + position + "]";
  return (fallback == "None" ? "args.or_none(" : "args.or_zero(") + position + ")";
}

Code Wrapper::call_of(const api::Function& callee, std::vector<Code> arguments) const {
  using Returns = api::Function::Returns;
  arguments.insert(arguments.begin(), "fn_" + callee.name);
  const bool is_queued = callee.memory && (callee.memory->use == MemoryRule::Use::Queued ||
                                           callee.memory->use == MemoryRule::Use::Launch);
  if (is_queued) arguments.insert(arguments.begin(), "args");
  const bool is_count = callee.returns == Returns::Count && view.raises();
  Code call = (is_queued  ? "call_queued"
               : is_count ? "call_for_count"
                          : "call") +
              Code(keeps_gil(callee) ? "<Gil::Keep>(" : "(") + join(arguments, ", ") + ")";
  if (callee.returns != Returns::Status || !view.api.detail) return call;
  const StatusParts& parts = *view.context.rules.library.status_parts;
  const std::string member = ", &" + view.api.returned.name + "::";
  return "args.split(" + call + member + parts.code + member + parts.detail + ", " +
         std::to_string(view.api.detail->when) + ")";
}

}  // namespace bindgen::surface
