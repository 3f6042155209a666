#include "os/files.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

namespace bindings::os {

Output::Output(int descriptor)
    : descriptor_(fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {}

Output::~Output() { close(descriptor_); }

void Output::write(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(descriptor_, text.data(), text.size()));
    if (written <= 0) return;
    text.remove_prefix(written);
  }
}

bool matches(const std::string& pattern, const char* name) {
  return fnmatch(pattern.c_str(), name, 0) == 0;
}

}  // namespace bindings::os
