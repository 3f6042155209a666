#include "api/memory.hpp"

#include <algorithm>

#include "api/context.hpp"
#include "api/counts.hpp"
#include "api/parameters.hpp"

namespace bindgen::api {

namespace {

// Such a rule is for a whole library, and passes over the functions that put no work on a stream.
void plan_stream(const Context& context, const MemoryRule& rule, Function& function) {
  const bool has_operand = std::ranges::any_of(function.parameters, [](const Parameter& each) {
    return each.is<shape::Operand>() && !each.lifetime;
  });
  if (function.returns != Function::Returns::Status) return;
  Count stream;
  try {
    stream = parse_formula(context, *function.declaration, rule.stream).terms;
  } catch (const Misfit& misfit) {
    if (!rule.must_match || !has_operand) return;
    throw Error(rule.location, "the stream does not fit " + function.name + ": " + misfit.reason);
  }
  const auto lends_for_work = [&](const Kept& kept) {
    return kept.lends && std::ranges::count(stream, kept.parameter, &Term::text) == 0;
  };
  if (!has_operand && std::ranges::none_of(function.kept, lends_for_work)) return;
  function.memory = stream.size() == 1 && stream[0].kind == Term::Kind::Parameter
                        ? Memory{rule.location, rule.use, {stream[0].text}}
                        : Memory{rule.location, rule.use, {}, stream};
}

void plan_owners(const Context& context, const MemoryRule& rule, Function& function) {
  using enum MemoryRule::Use;
  const auto require = [&](bool condition, const std::string& problem) {
    if (!condition) throw Error(rule.location, function.name + " " + problem);
  };
  Memory memory{rule.location, rule.use};
  for (const Parameter& each : function.parameters) {
    if (!rule.owners.is_given() || !rule.owners.match(each.name)) continue;
    const bool is_result = each.is_result() && memory.use != Queued && memory.use != Launch;
    const bool is_struct = each.element && context.category(*each.element) == Category::Struct;
    require(memory.use == Result ? is_struct && (is_result || each.is<shape::One>(Direction::In))
                                 : (is_result && !is_struct) || each.is_a(shape::Plain::kHandle) ||
                                       each.is_address(),
            "cannot have '" + each.name + "' as an owner for this 'use'");
    memory.owners.push_back(each.name);
  }
  const size_t wanted =
      memory.use == NewNode || memory.use == ExecutableNode || memory.use == Launch ? 2
      : memory.use == Wait || memory.use >= BeginGroup                              ? 0
                                                                                    : 1;
  require(memory.owners.size() == wanted ||
              ((memory.use == Queued || memory.use == Result) && memory.owners.empty()),
          "needs " + std::to_string(wanted) + " 'owners' for this 'use', and has " +
              std::to_string(memory.owners.size()));
  if (memory.use == Result && memory.owners.empty()) {
    require(function.returns == Function::Returns::Bare &&
                context.category(function.declaration->result) == Category::Struct,
            "does not return a bare struct");
  } else {
    require(function.returns == Function::Returns::Status,
            "must return a status, to have this 'use'");
  }
  function.memory = std::move(memory);
}

}  // namespace

void plan_memory(Context& context, Function& function) {
  if (function.state == Function::State::Skipped) return;
  const MemoryRule* rule = context.last_match(context.rules.memory, [&](const MemoryRule& each) {
    return each.function.match(function.name);
  });
  if (rule != nullptr)
    (rule->stream.is_given() ? plan_stream : plan_owners)(context, *rule, function);
  const bool is_queued = function.memory && function.memory->use == MemoryRule::Use::Queued;
  for (Kept& kept : function.kept) kept.lends &= is_queued;
  std::erase_if(function.kept,
                [](const Kept& kept) { return !kept.releases && !kept.refreshes && !kept.lends; });
}

}  // namespace bindgen::api
