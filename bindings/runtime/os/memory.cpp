#include "os/memory.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

namespace bindings::os {

// The kernel checks what goes through a pipe. Sandboxes and emulators lack process_vm_readv.
bool try_copy(void* target, const void* source, size_t size) noexcept {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return false;
  bool copied = true;
  for (size_t done = 0; copied && done < size; done += PIPE_BUF) {
    const auto piece = static_cast<ssize_t>(std::min<size_t>(size - done, PIPE_BUF));
    // Not through write(), where AddressSanitizer would take the probe for a fault.
    copied = syscall(SYS_write, ends[1], static_cast<const char*>(source) + done, piece) == piece &&
             read(ends[0], static_cast<char*>(target) + done, piece) == piece;
  }
  for (const int end : ends) close(end);
  return copied;
}

}  // namespace bindings::os
