#include "base/limits.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>

namespace bindgen {
namespace {

constexpr rlim_t kMaxCpuSeconds = 120;
constexpr rlim_t kMaxDataBytes = rlim_t{4} << 30;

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
  lower(RLIMIT_CORE, 0);
  // Otherwise libclang would catch the signal that tells the cause.
  setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", 1);
}

}  // namespace bindgen
