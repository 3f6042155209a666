// The sizes past which the planner refuses its input. docs/limits.md states them.
#pragma once

#include <cstddef>

namespace bindgen {

inline constexpr size_t kMaxHeaderMebibytes = 64;
// Every stage recurses over types, so this bounds their stacks as well.
inline constexpr size_t kMaxNesting = 100;
// libclang walks all members of a struct, nested ones too, for each offset that it is asked.
inline constexpr size_t kMaxMembers = 4096;
inline constexpr size_t kMaxParameters = 127;
inline constexpr size_t kMaxMacroTokens = 10'000;

// Bounds the time and memory of this process, for what only shows inside libclang. Past either,
// or where libclang overruns the stack, a signal ends it, which planner.py puts into words.
void limit_this_process();

}  // namespace bindgen
