// One call as the trace has seen it.
#pragma once

#include <optional>

#include "hook/values.hpp"
#include "python/call_site.hpp"

namespace bindings::hook {

struct Call {
  const char* library = "";
  const char* function = "";
  Values arguments{};
  std::optional<Value> returned{};
  Values results{};
  bool has_failed = false;
  std::string reason{};
  CallSite site{};
  uint64_t thread = 0;
  int64_t start = 0;  // In nanoseconds, as the duration.
  int64_t duration = 0;
};

// With its newline. Whatever its texts hold, it is one line of UTF-8.
std::string line_of(const Call& call);
// The arguments of `trace.Call`. `name_number` makes an int that has a name.
Ref to_python(const Call& call, PyObject* name_number);

}  // namespace bindings::hook
