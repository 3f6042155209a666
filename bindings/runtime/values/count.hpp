// The length of an array or the size of a buffer, as a call's other arguments give it.
#pragma once

#include <cstdint>
#include <type_traits>

#include "python/items.hpp"

namespace bindings {

// Arithmetic that neither wraps nor goes below zero.
struct Extent {
  uint64_t value = 0;
  bool from_negative = false;

  template <typename Integer>
  static constexpr Extent of(Integer number) {
    if constexpr (std::is_signed_v<Integer>) {
      if (number < 0) return {0, true};
    }
    return {static_cast<uint64_t>(number)};
  }

  // For formulas, in which a stride may be negative and a handle is a number.
  template <typename Value>
  static Extent with_sign(Value given) {
    if constexpr (std::is_pointer_v<Value>) {
      return {reinterpret_cast<uintptr_t>(given)};
    } else {
      const auto bits = static_cast<uint64_t>(given);
      const bool is_negative = !std::is_unsigned_v<Value> && static_cast<int64_t>(bits) < 0;
      return {is_negative ? -bits : bits, is_negative};
    }
  }
  [[nodiscard]] uint64_t bits() const { return from_negative ? -value : value; }

  explicit constexpr operator bool() const { return value != 0; }
  friend constexpr Extent operator==(Extent left, Extent right) {
    return {left.value == right.value && left.from_negative == right.from_negative ? 1U : 0U};
  }
  friend constexpr Extent operator+(Extent left, Extent right) {
    uint64_t sum = 0;
    return {__builtin_add_overflow(left.value, right.value, &sum) ? UINT64_MAX : sum,
            left.from_negative || right.from_negative};
  }
  friend constexpr Extent operator-(Extent left, Extent right) {
    const bool stays = left.value == UINT64_MAX;
    return {stays                      ? UINT64_MAX
            : left.value > right.value ? left.value - right.value
                                       : 0,
            left.from_negative || right.from_negative};
  }
  friend constexpr Extent operator*(Extent left, Extent right) {
    uint64_t product = 0;
    return {__builtin_mul_overflow(left.value, right.value, &product) ? UINT64_MAX : product,
            left.from_negative || right.from_negative};
  }
  // Rounds up. A divisor of zero gives zero, and is left for the library to refuse.
  friend constexpr Extent operator/(Extent left, Extent right) {
    const bool is_zero = left.value == 0 || right.value == 0;
    return {is_zero ? 0 : (left.value - 1) / right.value + 1,
            left.from_negative || right.from_negative};
  }
};

// From the first item to the last of so many runs, which start `stride` apart in either direction.
constexpr Extent span(Extent length, Extent runs, Extent stride) {
  return length && runs ? (runs - Extent{1}) * Extent{stride.value} + length : Extent{};
}

constexpr Extent larger(Extent one, Extent other) { return one + (other - one); }

static_assert((Extent{7} / Extent{2}).value == 4 && (Extent{7} / Extent{0}).value == 0);

class Count {
 public:
  // `text` is how the user knows the count, such as "tensorRank - 1".
  Count(Extent extent, const char* text) : value_(extent.value), text_(text) {
    if (extent.from_negative) [[unlikely]]
      refuse_negative();
  }

  // Copied as one vector, two words that were just stored would stall the processor.
  Count(const Count& other) : value_(other.value_), text_(other.text_) {}
  Count& operator=(const Count&) = delete;

  [[nodiscard]] size_t value() const { return value_; }

  // For memory that the caller supplies.
  void require_at_most(size_t available, const char* unit) const {
    if (value_ > available) [[unlikely]]
      refuse_excess(available, unit);
  }

  void require_exactly(size_t items) const;

  // For memory that the call allocates.
  [[nodiscard]] size_t allocatable() const {
    if (value_ > kMaxItems) [[unlikely]]
      refuse_absurd();
    return value_;
  }

 private:
  [[noreturn]] void refuse_negative() const;
  [[noreturn]] void refuse_absurd() const;
  [[noreturn]] void refuse_excess(size_t available, const char* unit) const;

  size_t value_;
  const char* text_;
};

}  // namespace bindings
