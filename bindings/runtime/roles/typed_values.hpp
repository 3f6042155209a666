// The roles of a void* whose type depends on an attribute.
#pragma once

#include <deque>
#include <optional>

#include "roles/arrays.hpp"

namespace bindings {

struct ValueType {
  enum class Shape : uint8_t { Scalar, List, Text, Buffer, Pointer };

  const char* name;
  int64_t key;
  Shape shape;
  Codec codec;
  uint32_t capacity;                 // Of text.
  std::optional<int64_t> count_key;  // The option that holds this one's length.
  bool written;                      // The library overwrites the option's value.
};

struct ValueTable {
  const char* name;
  std::span<const ValueType> types;

  [[nodiscard]] const ValueType& at(uint64_t key) const;
};

class TypedValue {
 public:
  TypedValue(PyObject* object, const ValueTable& table, uint64_t key);
  [[nodiscard]] void* get() const { return value_; }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  Scratch<64> storage_;
  Holdings holdings_;
  std::byte* value_;
  size_t size_;
};

class TypedResult {
 public:
  TypedResult(const ValueTable& table, uint64_t key);
  // Where the caller says how many bytes the library may write.
  TypedResult(const ValueTable& table, uint64_t key, const Count& size);
  // A list then starts with no room, and gets as many bytes as the library asks for.
  struct AsksForSize {};
  TypedResult(const ValueTable& table, uint64_t key, AsksForSize);
  bool wants_more(int status, Extent size);
  [[nodiscard]] void* get() const { return value_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] Ref python() const;

 private:
  Scratch<64> storage_;
  const ValueType& type_;
  size_t size_;
  std::byte* value_;
};

class TypedResults {
 public:
  TypedResults(const ValueTable& table, const Array& keys, const Array* sizes = nullptr);
  [[nodiscard]] void** get() { return pointers_.data(); }
  [[nodiscard]] Ref python() const;

 private:
  std::deque<TypedResult> results_;
  std::vector<void*> pointers_;
};

// A union whose member an attribute selects. Where that is a pointer, the library is first asked
// for the attribute that counts its items, and they get room.
class UnionResult {
 public:
  UnionResult(const ValueTable& table, uint64_t key, size_t size);
  // The attribute to ask for next.
  [[nodiscard]] int64_t key() const { return (counter_ != nullptr ? *counter_ : type_).key; }
  [[nodiscard]] AnyPointer get() const { return {value_}; }
  bool wants_more(int status);
  [[nodiscard]] Ref python() const;

 private:
  const ValueType& type_;
  const ValueType* counter_ = nullptr;
  Scratch<64> storage_;
  Scratch<1> room_;
  std::byte* value_;
  std::byte* items_ = nullptr;
  size_t count_ = 0;
};

}  // namespace bindings
