#include "cuda/tracing/observer.hpp"

#include "cuda/driver.hpp"
#include "cuda/log.hpp"
#include "cuda/wrappers.hpp"
#include "hook/routing.hpp"
#include "python/demangle.hpp"
#include "python/foreign_thread.hpp"

namespace bindings::hook {
namespace {

uint64_t before() {
  // The runtime opens the driver by itself, so nobody may have filled its table.
  static std::atomic<bool> has_looked = false;
  if (!has_driver() && PyGILState_GetThisThreadState() != nullptr && !has_looked.exchange(true)) {
    if (const InterpreterVisit visit; visit) look_for_driver();
  }
  if (!library_log->is_listening && !is_faking()) listen_to_loaded_driver();
  return library_log->lines;
}

Value* find_handle(Values& values, std::string_view type) {
  for (Value& each : values) {
    if (Value* found = each.find(type)) return found;
  }
  return nullptr;
}

// A launch takes a CUkernel as a CUfunction too. Asking the wrong way for its name would leave an
// error in the driver's log, so the handles that calls have shown to be functions are noted.
class KernelNames {
 public:
  void note(Values& results) {
    const Value* function = find_handle(results, "CUfunc_st");
    const Value* kernel = find_handle(results, "CUkern_st");
    if (function != nullptr) note(function->bits, true);
    if (kernel != nullptr) note(kernel->bits, false);
  }

  // The handle must be one that the driver has just accepted.
  std::string name_of(uint64_t handle) {
    const bool is_function = is_noted(handle);
    const char* name = ask(handle, is_function);
    if (name == nullptr) {
      name = ask(handle, !is_function);
      note(handle, !is_function);
    }
    if (name == nullptr) return "";
    const std::string spelled = demangle(name);
    return spelled.empty() ? name : spelled;
  }

 private:
  static const char* ask([[maybe_unused]] uint64_t handle, [[maybe_unused]] bool is_function) {
    const char* name = nullptr;
#if CUDA_VERSION >= 12030
    if (is_function) {
      attempt(driver::fn_cuFuncGetName, &name, reinterpret_cast<CUfunction>(handle));
    } else {
      attempt(driver::fn_cuKernelGetName, &name, reinterpret_cast<CUkernel>(handle));
    }
#endif
    return name;
  }

  // A handle that loses its slot to another is only asked about twice.
  std::atomic<uint64_t>& slot(uint64_t handle) { return functions_[handle % functions_.size()]; }
  bool is_noted(uint64_t handle) { return slot(handle) == handle; }
  void note(uint64_t handle, bool is_function) {
    if (is_function || is_noted(handle)) slot(handle) = is_function ? handle : 0;
  }

  std::array<std::atomic<uint64_t>, 4093> functions_{};  // A prime, since handles are aligned.
};

KernelNames kernel_names;

CUresult wait_for(CUstream stream) {
  if (is_capturing(stream)) return CUDA_SUCCESS;
  // The stream may have a callback on it that needs the GIL.
  std::optional<ReleasedGil> released;
  if (holds_gil()) released.emplace();
  const RelaxedCapture relaxed;
  return attempt(driver::fn_cuStreamSynchronize, stream);
}

void after(Call& call, uint64_t mark, bool synchronizes) {
  if (call.has_failed) {
    call.reason = library_log->since(mark);
    return;
  }
  kernel_names.note(call.results);
  const std::string_view function = call.function;
  if (function.find("Launch") == std::string_view::npos) return;
  Value* kernel = find_handle(call.arguments, "CUfunc_st");
  // The runtime takes its kernel as a `void*`.
  const bool is_kernel = kernel != nullptr || function.find("Kernel") != std::string_view::npos;
  if (!is_kernel && !function.ends_with("GraphLaunch")) return;
  if (kernel != nullptr) kernel->text = kernel_names.name_of(kernel->bits);
  if (!synchronizes) return;
  const Value* stream = find_handle(call.arguments, "CUstream_st");
  const CUresult status =
      wait_for(reinterpret_cast<CUstream>(stream != nullptr ? stream->bits : 0));
  if (status == CUDA_SUCCESS) return;
  const char* name = "an error";
  attempt(driver::fn_cuGetErrorName, status, &name);
  call.has_failed = true;
  call.reason = std::string(is_kernel ? "The kernel" : "The graph") + " failed with " + name;
  if (const std::string logged = library_log->since(mark); !logged.empty())
    call.reason += ": " + logged;
}

}  // namespace

const Observer kDriverObserver{connect_driver_table, before, after,
                               [](std::string_view line) { library_log->add(line); }};

}  // namespace bindings::hook
