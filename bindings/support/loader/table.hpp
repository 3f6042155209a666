// A module's view of a library's function table. The first call fills all of it, so later ones need
// no interpreter: C++ clients call from threads without the GIL, and from destructors at exit.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>

namespace bindings {

// Asks the loader `cuda.bindings._internal.<library>`, taking the GIL if this thread lacks it.
// Null on failure, with Python's error set if there is still an interpreter.
void* resolve(const char* library, size_t index, std::atomic<void*>* entries,
              size_t count) noexcept;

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
    return resolve(library_, index, entries_.data(), Count);
  }

  std::array<std::atomic<void*>, Count> entries_{};
  const char* library_;
};

}  // namespace bindings
