// Zeroed memory for the length of a call. Small amounts stay on the stack.
#pragma once

#include <array>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>

#include "core/python.hpp"

namespace bindings {

template <size_t InlineSize>
class Scratch : Pinned {
 public:
  Scratch() {}  // NOLINT(modernize-use-equals-default): that would zero the unused bytes.
  ~Scratch() {
    if (heap_ != nullptr) std::free(heap_);
  }

  // Called once. The memory is aligned for any C type but an over-aligned struct.
  std::byte* allocate(size_t size) {
    if (size <= InlineSize) [[likely]] {
      // A small, constant size needs neither a call nor the slow start of a string instruction.
      constexpr size_t kFewBytes = 64;
      if constexpr (InlineSize == 2 * kFewBytes) {
        std::memset(inline_.data(), 0, kFewBytes);
        if (size > kFewBytes) std::memset(&inline_[kFewBytes], 0, kFewBytes);
      } else {
        std::memset(inline_.data(), 0, InlineSize <= kFewBytes ? InlineSize : size);
      }
      return inline_.data();
    }
    heap_ = std::calloc(size, 1);
    if (heap_ == nullptr) throw std::bad_alloc();
    return static_cast<std::byte*>(heap_);
  }

 private:
  alignas(std::max_align_t) std::array<std::byte, InlineSize> inline_;
  void* heap_ = nullptr;
};

}  // namespace bindings
