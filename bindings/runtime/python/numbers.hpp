// Python's numbers as C's, with range checks.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "python/python.hpp"

namespace bindings {

enum class Sign : uint8_t { Signed, Unsigned, Either };

struct Width {
  size_t size;
  Sign sign;

  [[nodiscard]] constexpr bool holds(int64_t value) const {
    if (size >= sizeof value) return value >= 0 || sign != Sign::Unsigned;
    const int64_t half = int64_t{1} << (size * 8 - 1);
    return value >= (sign == Sign::Unsigned ? 0 : -half) &&
           value < (sign == Sign::Signed ? half : 2 * half);
  }
};

template <typename Integer>
inline constexpr Width kWidthOf{sizeof(Integer),
                                std::is_signed_v<Integer> ? Sign::Signed : Sign::Unsigned};

// Whether `object` has __index__ or __int__.
bool is_int_like(PyObject* object);

// Whether `object` has __len__. Such a one is no number, though a tensor of one item has __index__.
inline bool has_length(PyObject* object) {
  const PyMappingMethods* methods = Py_TYPE(object)->tp_as_mapping;
  return methods != nullptr && methods->mp_length != nullptr;
}

// An int, or what stands for one: no float, and no tensor.
inline bool is_number(PyObject* object) {
  return is_int_like(object) && !has_length(object) && !PyFloat_Check(object);
}

// Each returns the value's two's complement.
uint64_t convert_integer(PyObject* object, Width width, const char* wanted = "an int");
uint64_t convert_enum(PyObject* object, size_t size);

[[gnu::always_inline]] inline uint64_t to_integer(PyObject* object, Width width) {
  int64_t value = 0;
  if (read_small_int(object, value) && width.holds(value)) [[likely]]
    return value;
  return convert_integer(object, width);
}

[[gnu::always_inline]] inline uint64_t to_enum(PyObject* object, size_t size) {
  int64_t value = 0;
  if (read_small_int(object, value) && Width{size, Sign::Either}.holds(value)) [[likely]] {
    return value;
  }
  return convert_enum(object, size);
}

double to_double(PyObject* object);
bool to_bool(PyObject* object);

template <typename Value>
Value load(const void* source) {
  Value value;
  std::memcpy(&value, source, sizeof value);
  return value;
}

template <typename Value>
void store(void* target, Value value) {
  std::memcpy(target, &value, sizeof value);
}

inline uint64_t load_integer(const void* source, size_t size, bool is_signed) {
  if (size == 8) return load<uint64_t>(source);
  if (size == 4) return is_signed ? load<int32_t>(source) : int64_t{load<uint32_t>(source)};
  if (size == 2) return is_signed ? load<int16_t>(source) : int64_t{load<uint16_t>(source)};
  return is_signed ? load<int8_t>(source) : int64_t{load<uint8_t>(source)};
}

inline void store_integer(void* target, size_t size, uint64_t bits) {
  if (size == 8) return store(target, bits);
  if (size == 4) return store(target, static_cast<uint32_t>(bits));
  if (size == 2) return store(target, static_cast<uint16_t>(bits));
  store(target, static_cast<uint8_t>(bits));
}

inline Ref make_int(uint64_t bits, bool is_signed = false) {
  return Ref::own(is_signed || bits <= INT64_MAX ? PyLong_FromLongLong(static_cast<int64_t>(bits))
                                                 : PyLong_FromUnsignedLongLong(bits));
}

inline Ref make_int(const void* address) { return make_int(reinterpret_cast<uintptr_t>(address)); }

inline std::string hex(uint64_t number) {
  return utf8(Ref::own(PyNumber_ToBase(make_int(number).get(), 16)).get());
}

}  // namespace bindings
