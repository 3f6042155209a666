// The roles of single values that the library writes.
#pragma once

#include "structs/conversion.hpp"
#include "structs/inspection.hpp"

namespace bindings {

template <typename Value>
class Result {
 public:
  explicit Result(const Codec& codec, Value value = {}) : codec_(codec), value_(value) {}
  [[nodiscard]] Value* get() { return &value_; }
  [[nodiscard]] Value value() const { return value_; }
  [[nodiscard]] uint64_t bits() const { return load_integer(&value_, sizeof(Value), false); }

  // The codec is a constant, so the compiler keeps one of these lines.
  [[nodiscard]] [[gnu::always_inline]] Ref python() const {
    if (codec_.kind == Codec::Kind::Cell) return make_cell(*codec_.cls, bits());
    if (codec_.kind == Codec::Kind::Signed)
      return make_int(load_integer(&value_, sizeof(Value), true), true);
    if (codec_.kind == Codec::Kind::Unsigned) return make_int(bits());
    return decode_scalar(codec_, &value_);
  }

 private:
  Codec codec_;
  Value value_;
};

// The library writes straight into the new instance.
template <typename Value>
requires(std::is_class_v<Value> || std::is_union_v<Value>) class Result<Value> {
 public:
  explicit Result(const Codec& codec) : object_(new_struct(*codec.cls)) {}
  Result(const Codec& codec, const Value& value) : object_(decode(codec, &value)) {}
  [[nodiscard]] Value* get() const {
    return reinterpret_cast<Value*>(as_instance(object_.get()).data);
  }
  [[nodiscard]] Ref python() const {
    adopt_lists(as_struct(object_));
    return object_;
  }

 private:
  Ref object_;
};

// A result that is returned even when the call fails, because it says why.
template <typename Role>
struct Diagnostic : Role {
  Diagnostic(const char* name, const Codec& codec) : Role(codec), diagnostic_name(name) {}
  const char* diagnostic_name;
};

// An argument that comes back as a result. For a handle None means NULL, and an instance changes
// in place as well.
template <typename Value>
class InOut {
 public:
  InOut(PyObject* object, const Codec& codec) : codec_(codec), object_(object) {
    Holdings none;
    if (object != nullptr) encode(codec, object, reinterpret_cast<std::byte*>(&value_), 0, none);
  }
  [[nodiscard]] Value* get() { return object_ != Py_None ? &value_ : nullptr; }
  [[nodiscard]] Value value() const { return value_; }

  [[nodiscard]] Ref python() const {
    if (object_ == Py_None) return Ref::none();
    if (codec_.cls == nullptr || object_ == nullptr ||
        PyObject_TypeCheck(object_, codec_.cls->type) == 0) {
      return decode(codec_, &value_);
    }
    store(as_instance(object_).data, value_);
    return Ref::share(object_);
  }

 private:
  Codec codec_;
  PyObject* object_;  // Null where the argument was left out.
  Value value_{};
};

}  // namespace bindings
