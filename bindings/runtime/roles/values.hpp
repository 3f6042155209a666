// The roles of arguments that C takes by value.
//
// Every role converts in its constructor, gives the C argument through get(), and cleans up in its
// destructor. One that yields a result has python(); one with work after the call has finish().
#pragma once

#include "roles/checks.hpp"

namespace bindings {

template <typename Value>
class Number {
 public:
  [[gnu::always_inline]] explicit Number(PyObject* object, Checks checks = nullptr) {
    if constexpr (std::is_floating_point_v<Value>) {
      value_ = static_cast<Value>(to_double(object));
    } else if constexpr (std::is_same_v<Value, bool>) {
      value_ = to_bool(object);
    } else {
      int64_t value = 0;
      const bool is_plain = read_small_int(object, value) && kWidthOf<Value>.holds(value);
      value_ = static_cast<Value>(is_plain ? value : to_number(object, kWidthOf<Value>, checks));
    }
  }
  [[nodiscard]] Value get() const { return value_; }

 private:
  Value value_;
};

// An integer that may be given in the signed or in the unsigned range of its width.
template <typename Value>
class Bits {
 public:
  explicit Bits(PyObject* object)
      : value_(static_cast<Value>(to_integer(object, {sizeof(Value), Sign::Either}))) {}
  [[nodiscard]] Value get() const { return value_; }

 private:
  Value value_;
};

template <typename Value>
class Enum {
 public:
  [[gnu::always_inline]] explicit Enum(PyObject* object) : bits_(to_enum(object, sizeof(Value))) {}
  [[gnu::always_inline]] Enum(PyObject* object, const Enumeration& info, Checks checks) {
    const bool fits = Py_IS_TYPE(object, info.type) || PyLong_CheckExact(object);
    int64_t value = 0;
    const bool is_plain =
        fits && read_digits(object, value) && Width{sizeof(Value), Sign::Either}.holds(value);
    bits_ = is_plain ? value : to_member(object, info, sizeof(Value), checks);
  }
  [[nodiscard]] Value get() const { return static_cast<Value>(bits_); }
  [[nodiscard]] uint64_t bits() const { return bits_; }

 private:
  uint64_t bits_;
};

template <typename Value>
class Handle {
 public:
  [[gnu::always_inline]] explicit Handle(PyObject* object) {
    int64_t value = 0;
    const bool is_plain = read_small_int(object, value) && kWidthOf<Value>.holds(value);
    bits_ = is_plain ? value : to_cell(object, kWidthOf<Value>);
  }

  // For a handle that has a class. `more` are the further arguments of to_handle.
  template <typename... More>
  [[gnu::always_inline]] Handle(PyObject* object, const Class& info, Checks checks,
                                More&&... more) {
    int64_t value = 0;
    if (is_cell_like(object, info)) [[likely]] {
      bits_ = load_integer(as_instance(object).data, sizeof(Value), std::is_signed_v<Value>);
    } else if (PyLong_CheckExact(object) && read_digits(object, value) &&
               kWidthOf<Value>.holds(value)) {
      bits_ = value;
    } else {
      bits_ = to_handle(object, info, checks, more...);
    }
  }

  [[nodiscard]] Value get() const {
    if constexpr (std::is_pointer_v<Value>) {
      return reinterpret_cast<Value>(bits_);
    } else {
      return static_cast<Value>(bits_);
    }
  }
  [[nodiscard]] uint64_t bits() const { return bits_; }

 private:
  uint64_t bits_;
};

}  // namespace bindings
