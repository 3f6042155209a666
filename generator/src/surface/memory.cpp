// The steps that keep a call's memory alive for as long as the library uses it.

#include "surface/wrapper.hpp"

namespace bindgen::surface {

MemorySteps plan_memory(Wrapper& wrapper) {
  using enum MemoryRule::Use;
  if (!wrapper.c.memory) return {};
  const api::Memory& memory = *wrapper.c.memory;
  if (wrapper.plan.keep_gil && memory.use != Result)
    throw Error(memory.rule, wrapper.c.name + " must release the GIL, to have this 'use'");
  wrapper.view.plan.uses_driver = true;
  std::vector<Code> keys;
  for (const std::string& name : memory.owners) {
    const bool is_result = wrapper.c.parameter(name).is_result();
    keys.push_back("key_of(" + name + (is_result ? "_.value())" : "_.get())"));
  }
  const auto expect = [](std::vector<Code> arguments) {
    return Invoke{"args", "expect", std::move(arguments)};
  };
  const auto after_success = [](const char* function, std::vector<Code> arguments) {
    return Steps{Invoke{"", function, std::move(arguments), "status == 0"}};
  };
  const auto lasting = [&](const char* function) {
    keys.insert(keys.begin(), "args");
    return MemorySteps{"", {expect({"Work::Lasting"})}, after_success(function, keys)};
  };
  switch (memory.use) {
    case Queued:
      if (!memory.stream.empty())
        return {.told = {expect({"Work::OwnStream",
                                 "shown_stream(" + wrapper.evaluate(memory.stream) + ".value)"})}};
      if (keys.empty()) return {"", {expect({"Work::DefaultStream"})}};
      return {memory.owners[0], {expect({"Work::GivenStream", keys[0]})}};
    case Launch:
      return {.stream = memory.owners[1],
              .before = {expect({"Work::GivenStream", keys[1]})},
              .last = {Invoke{"", "borrow_from_executable", {"args", keys[0]}}}};
    case NewNode: return lasting("hold_for_new_node");
    case Node: return lasting("hold_for_node");
    case ExecutableNode: return lasting("hold_for_executable_node");
    case Registered: return lasting("hold_for_registration");
    case Release: return {.after = after_success("release_owner", keys)};
    case Wait: return {.after = after_success("release_passed", {})};
    case BeginGroup: return {.after = after_success("begin_group", {})};
    case EndGroup: return {.after = {Invoke{"", "end_group"}}};
    case Result:
      if (keys.empty()) return {.before = {expect({"Work::Lasting"})}};
      return {.before = {expect({"Work::Lasting"})},
              .after = {Invoke{"",
                               "holding_loans",
                               {memory.owners[0] + "_.python()", "args"},
                               "status == 0 && !args.loans.empty()"}}};
  }
  return {};
}

}  // namespace bindgen::surface
