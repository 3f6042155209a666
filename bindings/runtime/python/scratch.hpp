// Zeroed memory for the length of a call. Small amounts stay on the stack.
#pragma once

#include <array>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>

#include "python/python.hpp"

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
      constexpr size_t kFewBytes = std::min<size_t>(InlineSize, 128);
      for (size_t at = 0; at < kFewBytes; at += 64) {
        std::memset(&inline_[at], 0, std::min<size_t>(kFewBytes, 64));
      }
      if (size > kFewBytes) std::memset(inline_.data() + kFewBytes, 0, size - kFewBytes);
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
