// A log into which a library writes why a call failed, on the thread that made the call.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace bindings {

struct LibraryLog {
  void (*listen)();  // It needs the GIL.
  void (*add)(std::string_view line);
  // This thread's lines that came after the mark.
  std::string (*since)(uint64_t mark);
  std::atomic<bool> is_listening = false;
  std::atomic<uint64_t> lines = 0;  // Of all threads.

  // Take it before a call, with the GIL. That is all that a success costs.
  uint64_t mark() {
    if (!is_listening.load(std::memory_order_relaxed)) [[unlikely]]
      listen();
    return lines.load(std::memory_order_relaxed);
  }
};

// That of this module's library, once it is connected. It may stay null.
inline LibraryLog* library_log = nullptr;

}  // namespace bindings
