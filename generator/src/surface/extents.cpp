// The steps that find out how many items an array has.

#include <algorithm>

#include "surface/part_planner.hpp"

namespace bindgen::surface {

Code PartPlanner::extent(const Term& term) const {
  if (term.kind == Term::Kind::Operator)
    return contains("()", term.text) ? term.text : " " + term.text + " ";
  if (term.kind == Term::Kind::Integer) return "Extent{" + term.text + "}";
  if (const size_t dot = term.text.find('.'); dot != std::string::npos)
    return "Extent::of(" + variable_of(term.text.substr(0, dot)) + ".get()" +
           term.text.substr(dot) + ")";
  const api::Parameter& counter = other(term.text);
  if (counter.is_address()) {
    const Type number = without_const(view_.model.resolve(counter.type).target());
    return "Extent::of(" + variable_of(term.text) + ".pointee<" + view_.model.spell(number) +
           ">())";
  }
  if (const auto* supplied = counter.as<shape::Supplied>())
    return "Extent::of(" + std::to_string(supplied->value.value_or(0)) + ")";
  return "Extent::of(" + variable_of(term.text) +
         (counter.is<shape::One>() ? ".value())" : ".get())");
}

Code PartPlanner::count() const {
  if (c_.extent.size_query)
    return "Count(Extent::of(" + size() + ".value()), \"the library's count\")";
  Code value;
  Names written;
  for (const Term& term : c_.extent.count) {
    value += extent(term);
    const bool is_name = term.kind == Term::Kind::Parameter && !contains(term.text, ".");
    const api::Parameter* list = is_name ? wrapper_.measured_list(other(term.text)) : nullptr;
    const std::string& name = list != nullptr ? list->name : term.text;
    const std::string own = is_name ? view_.names.parameter(wrapper_.c.name, name)[0] : name;
    written.push_back(list != nullptr ? "len(" + own + ")" : own);
  }
  return "Count(" + value + ", \"" +
         replace_all(replace_all(join(written, " "), "( ", "("), " )", ")") + "\")";
}

// The room that grows until the library is content, if this parameter has such a count.
std::optional<Code> PartPlanner::room() const {
  if (c_.extent.count.size() != 1 || c_.extent.count[0].kind != Term::Kind::Parameter)
    return std::nullopt;
  const api::Parameter& counter = other(c_.extent.count[0].text);
  if (!counter.is<shape::One>() || !wrapper_.is_hidden_count(counter)) return std::nullopt;
  return variable_of(counter.name);
}

// Whether its count follows from the lengths of lists alone.
bool PartPlanner::is_measured() const {
  const auto is_length = [&](const Term& term) {
    return term.kind == Term::Kind::Parameter &&
           wrapper_.measured_list(other(term.text)) != nullptr;
  };
  return std::ranges::any_of(c_.extent.count, is_length);
}

void PartPlanner::hidden_count() {
  const ArgumentRule& rule = wrapper_.rule_of(c_);
  if (!rule.value.empty() || !rule.told_by.empty()) return told_count(rule);
  if (c_.is<shape::One>()) {
    part_.again = own_ + ".wants_more(status)";
    convert(of("Room"), {too_small()});
    const std::string first = std::to_string(c_.extent.initial);
    if (c_.extent.initial != 0)
      invoke(own_, "start_at", {"Count(Extent{" + first + "}, \"" + first + "\")"});
    return;
  }
  const Code list = wrapper_.argument_of(*wrapper_.measured_list(c_));
  convert(of("const Supplied"), {"length_of(" + list + ", " + of("kWidthOf") + ")"});
}

// The function that tells takes a pointer to the count, and some of this function's handles.
void PartPlanner::told_count(const ArgumentRule& rule) {
  const auto require = [&](bool condition, const std::string& problem) {
    if (!condition) throw Error(rule.location, "'" + c_.name + "' of " + wrapper_.c.name + problem);
  };
  require(c_.is_a(shape::Plain::kNumber) && view_.context.is_integer(c_.type), " is no integer");
  const std::optional<int64_t> value =
      rule.value.empty() ? 0 : view_.context.find_integer(rule.value);
  require(value.has_value(), " cannot be '" + rule.value + "', which is no macro or enumerator");
  convert(of("Supplied"), {std::to_string(*value)});
  if (rule.told_by.empty()) return;

  const auto teller = std::ranges::find(view_.api.functions, rule.told_by, &api::Function::name);
  const std::string misfit = " cannot be told by '" + rule.told_by + "'";
  require(teller != view_.api.functions.end() && teller->returns == wrapper_.c.returns, misfit);
  std::vector<Code> arguments;
  for (const api::Parameter& wanted : teller->parameters) {
    const auto same = std::ranges::find_if(wrapper_.c.parameters, [&](const api::Parameter& each) {
      return each.is_a(shape::Plain::kHandle) && each.c_type == wanted.c_type;
    });
    const bool is_count = wanted.c_type == c_.c_type + "*";
    require(is_count || same != wrapper_.c.parameters.end(), misfit);
    arguments.push_back(is_count ? own_ + ".place()" : variable_of(same->name) + ".get()");
  }
  const std::string status = own_ + "status";
  part_.convert.emplace_back(Convert{"const int", status, {wrapper_.call_of(*teller, arguments)}});
  stop_unless(status);
  part_.condition = own_ + ".get() != 0";
}

void PartPlanner::stop_unless(const Code& status) {
  part_.convert.emplace_back(Return{"args.fail", {status}, status + " != 0"});
}

void PartPlanner::ask_for_size() {
  if (!c_.extent.size_query) return;
  std::vector<Code> arguments{"fn_" + c_.extent.size_query->function};
  for (const std::string& name : c_.extent.size_query->arguments) {
    arguments.push_back(name.empty() ? "nullptr" : variable_of(name) + ".get()");
  }
  part_.convert.emplace_back(Convert{"SizeQuery", size(), arguments});
  stop_unless(size() + ".status()");
  if (!room()) return;
  invoke(*room(), "start_at", {count()});
  part_.condition = size() + ".value() != 0";
}

}  // namespace bindgen::surface
