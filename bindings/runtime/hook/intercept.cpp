#include "hook/intercept.hpp"

#include <cerrno>
#include <chrono>

#include "hook/module.hpp"
#include "hook/routing.hpp"
#include "hook/thunk.hpp"
#include "hook/traces.hpp"
#include "python/items.hpp"

namespace bindings::hook {
namespace {

constexpr size_t kLongestReason = 2000;

int64_t now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Call start_call(const Library& library, const char* function) {
  return {.library = library.name,
          .function = function,
          .site = call_site(),
          .thread = os::thread_id()};
}

template <typename Signature>
Signature* thunk_at(const Library& library, int index) {
  const bool is_there = is_faking() || library.loader->reals[index] != nullptr;
  return is_there ? reinterpret_cast<Signature*>(library.thunks[index]) : nullptr;
}

std::string log_of_handle(const Invocation& call) {
  const Function& function = call.function();
  if (function.log < 0) return "";
  auto* tell_size = thunk_at<int(void*, size_t*)>(call.library, function.log_size);
  auto* copy = thunk_at<int(void*, char*)>(call.library, function.log);
  void* handle = *static_cast<void**>(call.arguments[0]);
  size_t size = 0;
  if (tell_size == nullptr || copy == nullptr || handle == nullptr ||
      tell_size(handle, &size) != 0 || size > kMaxItems)
    return "";
  std::string log(size, '\0');
  return copy(handle, log.data()) == 0 ? log.c_str() : "";
}

std::string text_of_status(const Library& library, int status) {
  const char* text = nullptr;
  if (library.describe < 0) return "";
  if (library.functions[library.describe].count == 1) {
    if (auto* describe = thunk_at<const char*(int)>(library, library.describe))
      text = describe(status);
  } else if (auto* describe = thunk_at<int(int, const char**)>(library, library.describe)) {
    describe(status, &text);
  }
  return text != nullptr ? text : "";
}

bool has_success_status(const Invocation& call) {
  return std::ranges::count(call.library.successes, status_of(call)) != 0;
}

bool has_failed(const Invocation& call, const Value& returned) {
  switch (call.function().returns) {
    case Function::Returns::Status:
      return !has_success_status(call) && status_of(call) != call.function().denial;
    case Function::Returns::Count: return static_cast<int64_t>(returned.bits) < 0;
    default: return false;
  }
}

// Addresses are one kind of thing, whichever library makes or frees them.
std::optional<Resource> resource_in(const Invocation& call, int position, const Values& values) {
  if (position < 0) return std::nullopt;
  const auto found =
      std::ranges::find(values, call.library.text(call.parameters()[position].name), &Value::name);
  if (found == values.end()) return std::nullopt;
  // A struct stands for its first field, which it leaves out where that is zero.
  const Value& value = found->items.empty() ? *found : found->items[0];
  if (found->kind == Value::Kind::Struct && value.kind != Value::Kind::Handle) return std::nullopt;
  if (value.kind == Value::Kind::Handle && value.bits == 0) return std::nullopt;
  return Resource{value.bits, value.bits > UINT32_MAX ? "" : value.type};
}

// A client may ask the library for a function's address, and call that from then on.
void hand_out_thunks(const Invocation& call) {
  void* const* argument = call.arguments;
  for (const Member& each : call.parameters()) {
    void** place = *static_cast<void** const*>(*argument++);
    const Type& type = call.library.types[each.type];
    const Type& target = call.library.types[type.target];
    if (!each.is_written || each.counter >= 0 || type.kind != Type::Kind::Pointer ||
        target.kind != Type::Kind::Handle || *call.library.text(target.name) != 0 ||
        call.function().made >= 0 || place == nullptr || *place == nullptr) {
      continue;
    }
    for (const Library* library : kPackage.libraries) {
      if (library->loader == nullptr) continue;
      const Entries reals = library->loader->reals;
      const auto found = std::ranges::find(reals, *place, [](auto& real) { return real.load(); });
      if (found != reals.end()) *place = library->thunks[found - reals.begin()];
    }
  }
}

void record(const Invocation& invocation, const Traces& traces) {
  const Library& library = invocation.library;
  const Function& function = invocation.function();
  const Observer* observer = library.uses_driver && library.needs_gpu ? kPackage.observer : nullptr;
  int error_number = errno;
  const auto call = std::make_shared<Call>(start_call(library, library.text(function.name)));
  call->arguments = read_arguments(invocation);
  const std::optional<Resource> ended = resource_in(invocation, function.ended, call->arguments);
  const std::vector<SharedCall> makers = ended ? forget(traces, *ended) : std::vector<SharedCall>();
  const uint64_t mark = observer != nullptr ? observer->before() : 0;
  call->start = now();
  errno = error_number;
  perform(invocation);
  error_number = errno;
  call->duration = now() - call->start;

  const OwnCalls own(&library.hook);
  const bool has_status = function.returns == Function::Returns::Status;
  if (library.types[function.result].size != 0) {
    call->returned =
        read_value(library, has_status ? library.status : function.result, invocation.result);
    call->has_failed = has_failed(invocation, *call->returned);
  }
  const bool has_succeeded = has_status ? has_success_status(invocation) : !call->has_failed;
  if (has_succeeded) {
    call->results = read_results(invocation);
    if (std::ranges::count(call->arguments, Value::Kind::Text, &Value::kind) != 0)
      hand_out_thunks(invocation);
  } else if (ended) {
    remember(traces, *ended, makers);
  }
  if (observer != nullptr) {
    observer->after(*call, mark, std::ranges::any_of(traces, [](const auto& each) {
      return each->options.synchronizes;
    }));
  }
  if (call->has_failed && has_status) {
    if (call->reason.empty()) call->reason = log_of_handle(invocation);
    if (call->reason.empty()) call->reason = text_of_status(library, status_of(invocation));
    call->reason.resize(std::min(call->reason.find_last_not_of('\n') + 1, kLongestReason));
  }
  // What the package's own code makes, it also destroys.
  const std::optional<Resource> made = resource_in(invocation, function.made, call->results);
  if (made && !call->site.is_in_package)
    remember(traces, *made, std::vector<SharedCall>(traces.size(), call));
  report(traces, call);
  errno = error_number;
}

const Library& library_of(const Hook& hook) { return reinterpret_cast<const Library&>(hook); }

void* entry_for(const Hook& hook, size_t index, void* real) {
  const Library& library = library_of(hook);
  const bool may_meet_stale =
      has_faked() && library.needs_gpu && library.functions[index].ended >= 0;
  return real != nullptr || is_faking() || may_meet_stale ? library.thunks[index] : nullptr;
}

void record_search(const Hook& hook, const char* soname, PyObject* places, const char* path,
                   const char* error) {
  const std::shared_ptr<const Traces> traces = running_traces();
  if (!traces || (own_calls() > 0 && path == nullptr)) return;
  Call call = start_call(library_of(hook), "load");
  call.start = now();
  call.arguments = {text_value("library", soname), {.kind = Value::Kind::List, .name = "sought"}};
  Items(places).for_each([&](size_t /*index*/, PyObject* place) {
    call.arguments[1].items.push_back(
        text_value("", PyBytes_AS_STRING(Ref::own(PyUnicode_EncodeFSDefault(place)).get())));
  });
  call.has_failed = path == nullptr;
  if (call.has_failed) {
    call.reason = error;
  } else {
    call.results = {text_value("path", path)};
  }
  report(*traces, std::make_shared<const Call>(std::move(call)));
}

}  // namespace

void intercept(const Invocation& invocation) {
  const std::shared_ptr<const Traces> traces = own_calls() == 0 ? running_traces() : nullptr;
  if (!traces) return perform(invocation);
  record(invocation, *traces);
}

void attach(Library& library, Loader& loader) {
  if (library.loader != nullptr) return;
  library.hook = {entry_for, record_search, own_calls};
  library.loader = &loader;
  refresh_tables();
}

void refresh_tables() {
  for (const Library* library : kPackage.libraries) {
    const bool is_needed = is_tracing() || is_faking() || (has_faked() && library->needs_gpu);
    if (library->loader != nullptr) library->loader->set_hook(is_needed ? &library->hook : nullptr);
  }
}

}  // namespace bindings::hook
