#include "cuda/log.hpp"

#include <algorithm>
#include <array>

#include "cuda/driver.hpp"

namespace bindings {
namespace {

// It has no destructor, since the driver may log while a thread or the process ends.
struct LogLine {
  uint64_t number;
  std::array<char, 504> text;
};
constexpr size_t kLinesKept = 8;
thread_local std::array<LogLine, kLinesKept> last_lines;

void add_line(std::string_view text) {
  // This one says only what the status does.
  if (text.find("Returning ") != std::string_view::npos &&
      text.find(") from cu") != std::string_view::npos)
    return;
  while (!text.empty() && (text.back() == '\n' || text.back() == '\0')) text.remove_suffix(1);
  std::shift_left(last_lines.begin(), last_lines.end(), 1);
  LogLine& line = last_lines.back();
  line.number = ++library_log->lines;
  line.text[text.copy(line.text.data(), line.text.size() - 1)] = '\0';
}

std::string lines_since(uint64_t mark) {
  std::string all;
  for (const LogLine& line : last_lines) {
    if (line.number > mark) all.append(all.empty() ? "" : "\n").append(line.text.data());
  }
  return all;
}

void listen() {
  look_for_driver();
  const ReleasedGil released;
  listen_to_loaded_driver();
}

}  // namespace

void join_driver_log() {
  static LibraryLog own{listen, add_line, lines_since};
  PyObject* first = shared_value("log", Ref::own(PyCapsule_New(&own, nullptr, nullptr)));
  library_log = static_cast<LibraryLog*>(PyCapsule_GetPointer(first, nullptr));
}

void listen_to_loaded_driver() {
  if (!has_driver() || library_log->is_listening.exchange(true)) return;
#if CUDA_VERSION >= 12090
  CUlogsCallbackHandle handle = nullptr;
  const CUlogsCallback callback = [](void* /*unused*/, CUlogLevel /*level*/, char* text,
                                     size_t length) {
    library_log->add({text, length});
  };
  // A driver that is not yet initialised, or a fake one, is asked again.
  const CUresult status = attempt(driver::fn_cuLogsRegisterCallback, callback, nullptr, &handle);
  library_log->is_listening =
      status != CUDA_ERROR_NOT_INITIALIZED && status != CUDA_ERROR_NOT_FOUND;
#endif
}

}  // namespace bindings
