// The steps that find out how many items an array has.

#include <algorithm>

#include "surface/part_planner.hpp"

namespace bindgen::surface {

Code PartPlanner::extent(const Term& term) const {
  if (term.kind == Term::Kind::Operator)
    return contains("()", term.text) ? term.text : " " + term.text + " ";
  if (term.kind == Term::Kind::Integer) return "Extent{" + term.text + "}";
  const api::Parameter& counter = other(term.text);
  if (counter.role == Role::Constant) return "Extent::of(" + std::to_string(counter.value) + ")";
  return "Extent::of(" + variable_of(term.text) +
         (counter.role == Role::InOut ? ".value())" : ".get())");
}

Code PartPlanner::count() const {
  if (c_.size_query) return "Count(Extent::of(" + size() + ".value()), \"the library's count\")";
  Code value;
  Names written;
  for (const Term& term : c_.count) {
    value += extent(term);
    const bool is_name = term.kind == Term::Kind::Parameter;
    written.push_back(is_name ? view_.names.parameter(wrapper_.c.name, term.text)[0] : term.text);
  }
  return "Count(" + value + ", \"" +
         replace_all(replace_all(join(written, " "), "( ", "("), " )", ")") + "\")";
}

// The room that grows until the library is content, if this parameter has such a count.
std::optional<Code> PartPlanner::room() const {
  if (c_.count.size() != 1 || c_.count[0].kind != Term::Kind::Parameter) return std::nullopt;
  const api::Parameter& counter = other(c_.count[0].text);
  if (counter.role != Role::InOut || !wrapper_.is_hidden_count(counter)) return std::nullopt;
  return variable_of(counter.name);
}

void PartPlanner::hidden_count() {
  if (c_.role == Role::InOut) {
    part_.again = own_ + ".wants_more(status)";
    return convert(of("Room"), {too_small()});
  }
  const auto list = std::ranges::find_if(wrapper_.c.parameters, [&](const api::Parameter& each) {
    return each.is_counted_by(c_.name) && (each.role == Role::Array || each.role == Role::Batch) &&
           !each.optional && !each.accepts_address;
  });
  convert(of("const Length"), {argument_of(*list)});
}

void PartPlanner::ask_for_size() {
  if (!c_.size_query) return;
  std::vector<Code> arguments{"fn_" + c_.size_query->function};
  for (const std::string& name : c_.size_query->arguments) {
    arguments.push_back(name.empty() ? "nullptr" : variable_of(name) + ".get()");
  }
  part_.convert.emplace_back(Convert{"SizeQuery", size(), arguments});
  const Code status = size() + ".status()";
  part_.convert.emplace_back(
      Return{view_.raises() ? "raise_status" : "failure", {status}, status + " != 0"});
  if (!room()) return;
  invoke(*room(), "start_at", {count()});
  part_.condition = size() + ".value() != 0";
}

}  // namespace bindgen::surface
