// A module's view of a library's function table. After the first call, an entry costs one load.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>

namespace bindings {

// Asks the loader `cuda.bindings._internal.<library>`, taking the GIL if this thread lacks it.
// Null with Python's error set on failure.
void* resolve(const char* library, size_t index) noexcept;

template <size_t Count>
class FunctionTable {
 public:
  explicit constexpr FunctionTable(const char* library) : library_(library) {}

  void* find(size_t index) noexcept {
    void* entry = entries_[index].load(std::memory_order_acquire);
    return entry != nullptr ? entry : fill(index);
  }

 private:
  [[gnu::noinline, gnu::cold]] void* fill(size_t index) noexcept {
    void* entry = resolve(library_, index);
    entries_[index].store(entry, std::memory_order_release);
    return entry;
  }

  std::array<std::atomic<void*>, Count> entries_{};
  const char* library_;
};

}  // namespace bindings
