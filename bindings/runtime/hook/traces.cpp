#include "hook/traces.hpp"

namespace bindings::hook {
namespace {

// Never destroyed, since threads go on calling while the process ends.
struct Running {
  std::mutex mutex;
  std::shared_ptr<const Traces> traces;
  std::atomic<bool> has_any = false;
};
Running& running = *new Running;

[[maybe_unused]] const bool kLocksAroundFork =
    os::call_around_fork([] { running.mutex.lock(); }, [] { running.mutex.unlock(); });

template <typename Change>
void change_traces(Change change) {
  const auto lock = lock_traces();
  Traces traces = running.traces ? *running.traces : Traces();
  change(traces);
  running.has_any = !traces.empty();
  running.traces = traces.empty() ? nullptr : std::make_shared<const Traces>(std::move(traces));
}

bool shows(const Trace::Options& options, const Call& call) {
  return (call.has_failed || !options.only_failures) &&
         (options.patterns.empty() ||
          std::ranges::any_of(options.patterns, [&](const std::string& pattern) {
            return os::matches(pattern, call.function);
          }));
}

}  // namespace

std::unique_lock<std::mutex> lock_traces() { return std::unique_lock(running.mutex); }

bool is_tracing() { return running.has_any; }

std::shared_ptr<const Traces> running_traces() {
  if (!running.has_any) return nullptr;
  const auto lock = lock_traces();
  return running.traces;
}

void start_trace(const std::shared_ptr<Trace>& trace) {
  change_traces([&](Traces& traces) { traces.push_back(trace); });
}

void stop_trace(const std::shared_ptr<Trace>& trace) {
  change_traces([&](Traces& traces) { std::erase(traces, trace); });
}

std::vector<SharedCall> forget(const Traces& traces, const Resource& resource) {
  std::vector<SharedCall> makers;
  const auto lock = lock_traces();
  for (const auto& trace : traces) {
    const auto entry = trace->resources.extract(resource);
    makers.push_back(entry ? entry.mapped() : nullptr);
  }
  return makers;
}

void remember(const Traces& traces, const Resource& resource, std::span<const SharedCall> makers) {
  const auto lock = lock_traces();
  for (size_t index = 0; index < traces.size(); ++index) {
    if (makers[index]) traces[index]->resources[resource] = makers[index];
  }
}

void report(const Traces& traces, const SharedCall& call) {
  std::string line;
  for (const auto& trace : traces) {
    const Trace::Options& options = trace->options;
    if (!shows(options, *call)) continue;
    if (options.output) {
      if (line.empty()) line = line_of(*call);
      options.output->write(line);
    }
    if (!options.keeps_calls) continue;
    const auto lock = lock_traces();
    trace->calls.push_back(call);
  }
}

}  // namespace bindings::hook
