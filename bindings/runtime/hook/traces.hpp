// The traces that are running: what each keeps, and where it writes. None of this needs the GIL.
#pragma once

#include <map>
#include <memory>

#include "hook/call.hpp"
#include "os/files.hpp"

namespace bindings::hook {

using SharedCall = std::shared_ptr<const Call>;

// A handle's bits, and its type where that alone tells it from a handle of another kind.
using Resource = std::pair<uint64_t, std::string_view>;

struct Trace {
  struct Options {
    std::vector<std::string> patterns;  // Of the functions to show, unless it is empty.
    bool only_failures = false;
    bool synchronizes = false;
    bool keeps_calls = false;
    std::optional<os::Output> output;
  } options;

  // These two are read and changed under `lock_traces`.
  std::vector<SharedCall> calls{};
  std::map<Resource, SharedCall> resources{};  // By the calls that made them.
};

using Traces = std::vector<std::shared_ptr<Trace>>;

[[nodiscard]] std::unique_lock<std::mutex> lock_traces();
bool is_tracing();
// Null where none is running.
std::shared_ptr<const Traces> running_traces();
void start_trace(const std::shared_ptr<Trace>& trace);
void stop_trace(const std::shared_ptr<Trace>& trace);

// Before the call, since another thread may get the same handle as soon as it is free. It gives
// back what `remember` needs if the call fails.
std::vector<SharedCall> forget(const Traces& traces, const Resource& resource);
void remember(const Traces& traces, const Resource& resource, std::span<const SharedCall> makers);
void report(const Traces& traces, const SharedCall& call);

}  // namespace bindings::hook
