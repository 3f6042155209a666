#include "base/limits.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <string_view>

namespace bindgen {
namespace {

constexpr rlim_t kMaxCpuSeconds = 120;
constexpr rlim_t kMaxDataBytes = rlim_t{4} << 30;

constexpr std::string_view last_words(int signal) {
  if (signal == SIGXCPU) return "reading the headers takes more CPU time than the limit allows\n";
  if (signal == SIGABRT) return "reading the headers was aborted, most likely for lack of memory\n";
  return "reading the headers crashed, most likely at a declaration that is nested too deeply\n";
}

void give_up(int signal) {
  const std::string_view message = last_words(signal);
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(1);
}

void lower(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

}  // namespace

void limit_this_process() {
  lower(RLIMIT_CPU, kMaxCpuSeconds);
  lower(RLIMIT_DATA, kMaxDataBytes);

  // libclang's own recovery cannot run on a full stack, and only this thread has a spare one.
  setenv("LIBCLANG_NOTHREADS", "1", 1);
  setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", 1);
  static std::array<char, size_t{1} << 16> spare;
  const stack_t stack{.ss_sp = spare.data(), .ss_size = spare.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_handler = give_up;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGXCPU, SIGABRT, SIGSEGV}) sigaction(signal, &action, nullptr);
}

}  // namespace bindgen
