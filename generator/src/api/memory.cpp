#include "api/memory.hpp"

#include "api/context.hpp"

namespace bindgen::api {

void plan_memory(Context& context, Function& function) {
  using enum MemoryRule::Use;
  const MemoryRule* rule = context.last_match(context.rules.memory, [&](const MemoryRule& each) {
    return each.function.match(function.name);
  });
  if (rule == nullptr) return;
  const auto require = [&](bool condition, const std::string& problem) {
    if (!condition) throw Error(rule->location, function.name + " " + problem);
  };
  Memory memory{rule->use};
  for (const Parameter& each : function.parameters) {
    if (!rule->owners.is_given() || !rule->owners.match(each.name)) continue;
    const bool is_result =
        each.role == Role::Result && memory.use != Queued && memory.use != Launch;
    const bool is_struct = each.element && context.category(*each.element) == Category::Struct;
    require(memory.use == Result ? is_struct && (is_result || each.role == Role::StructPointer)
                                 : (is_result && !is_struct) || each.role == Role::Handle ||
                                       each.role == Role::Address,
            "cannot have '" + each.name + "' as an owner for this 'use'");
    memory.owners.push_back(each.name);
  }
  const size_t wanted =
      memory.use == NewNode || memory.use == ExecutableNode || memory.use == Launch ? 2
      : memory.use == Wait                                                          ? 0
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
    require(function.returns == Function::Returns::Status &&
                (memory.use == Result || !function.keep_gil),
            "must return a status and release the GIL, to have this 'use'");
  }
  function.memory = std::move(memory);
}

}  // namespace bindgen::api
