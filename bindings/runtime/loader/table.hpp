// A module's view of a library's function table. The first call fills all tables, so later ones
// need no interpreter: C++ clients call from threads without the GIL, and from destructors at exit.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>

#include "loader/interface.hpp"

namespace bindings {

// Imports the loader `cuda.bindings._internal.<library>`, and gives it the table. Null on failure,
// with Python's error set.
Loader* join_loader(const char* library, Entries table) noexcept;
// Takes the GIL if this thread lacks it.
void* resolve_from_any_thread(void* (*resolve)(size_t), size_t index) noexcept;

template <size_t Count>
class FunctionTable {
 public:
  explicit constexpr FunctionTable(const char* library) : library_(library) {}

  // Called when the module is imported. It returns -1 on failure.
  int connect() noexcept { return (loader_ = join_loader(library_, entries_)) != nullptr ? 0 : -1; }

  void* peek(size_t index) const noexcept {
    return entries_[index].load(std::memory_order_acquire);
  }

  // Null on failure, with Python's error set if there is still an interpreter.
  void* find(size_t index) noexcept {
    void* entry = peek(index);
    return entry != nullptr ? entry : resolve_from_any_thread(loader_->resolve, index);
  }

  // The same for a thread that holds the GIL, which may be that of a subinterpreter.
  void* find_with_gil(size_t index) noexcept {
    void* entry = peek(index);
    return entry != nullptr ? entry : fill(index);
  }

  [[nodiscard]] bool is_filled() const noexcept { return loader_->is_filled; }
  [[nodiscard]] OwnCalls own_calls() const noexcept { return OwnCalls(loader_->hook); }

 private:
  [[gnu::noinline, gnu::cold]] void* fill(size_t index) noexcept { return loader_->resolve(index); }

  Loader* loader_ = nullptr;
  std::array<std::atomic<void*>, Count> entries_{};
  const char* library_;
};

}  // namespace bindings
