#include "roles/typed_values.hpp"

#include <algorithm>

#include "python/buffers.hpp"

namespace bindings {
namespace {

using Shape = ValueType::Shape;

// The headers leave the width of some values open, a "boolean" above all. With zeroes to spare,
// any width up to this one reads and writes right.
constexpr size_t kSpare = sizeof(uint64_t);

size_t natural_size(const ValueType& type) {
  return type.shape == Shape::Text ? type.capacity : type.codec.size;
}

const ValueType& attribute_type(const ValueTable& table, uint64_t key) {
  const ValueType& type = table.at(key);
  if (type.shape == Shape::Buffer || type.shape == Shape::Pointer) {
    fail(PyExc_TypeError, std::string(type.name) + " has a type that only options can have");
  }
  return type;
}

}  // namespace

const ValueType& ValueTable::at(uint64_t key) const {
  for (const ValueType& type : types) {
    if (static_cast<uint32_t>(type.key) == static_cast<uint32_t>(key)) return type;
  }
  fail(PyExc_TypeError, "the type of the value for " + std::string(name) + " " +
                            std::to_string(static_cast<int32_t>(key)) + " is unknown");
}

TypedValue::TypedValue(PyObject* object, const ValueTable& table, uint64_t key) {
  const ValueType& type = attribute_type(table, key);
  size_ = natural_size(type);
  if (type.shape == Shape::List) {
    const Items items(object);
    size_ *= items.size();
    value_ = storage_.allocate(size_ + kSpare);
    encode_items(type.codec, items, value_, holdings_);
    return;
  }
  value_ = storage_.allocate(size_ + kSpare);
  if (type.shape == Shape::Scalar) {
    encode(type.codec, object, value_, 0, holdings_);
    return;
  }
  const Ref text = to_text(object);
  size_ = std::strlen(PyBytes_AS_STRING(text.get()));
  if (size_ >= type.capacity) {
    fail(size_error(), "expected fewer than " + std::to_string(type.capacity) + " bytes, got " +
                           std::to_string(size_));
  }
  std::memcpy(value_, PyBytes_AS_STRING(text.get()), size_);
}

TypedResult::TypedResult(const ValueTable& table, uint64_t key)
    : type_(attribute_type(table, key)),
      size_(natural_size(type_)),
      value_(storage_.allocate(size_ + kSpare)) {}

TypedResult::TypedResult(const ValueTable& table, uint64_t key, const Count& size)
    : type_(attribute_type(table, key)),
      size_(size.allocatable()),
      value_(storage_.allocate(std::max(size_, natural_size(type_)) + kSpare)) {}

TypedResult::TypedResult(const ValueTable& table, uint64_t key, AsksForSize /*tag*/)
    : type_(attribute_type(table, key)),
      size_(type_.shape == Shape::List ? 0 : natural_size(type_)),
      value_(size_ != 0 ? storage_.allocate(size_ + kSpare) : nullptr) {}

bool TypedResult::wants_more(int status, Extent size) {
  if (status != 0 || value_ != nullptr) return false;
  size_ = Count(size, "the library's size").allocatable();
  value_ = storage_.allocate(size_ + kSpare);
  return size_ != 0;
}

Ref TypedResult::python() const {
  if (type_.shape == Shape::List) return decode_list(type_.codec, value_, size_ / type_.codec.size);
  if (type_.shape == Shape::Scalar) return decode(type_.codec, value_);
  return Ref::own(PyBytes_FromString(reinterpret_cast<const char*>(value_)));
}

TypedResults::TypedResults(const ValueTable& table, const Array& keys, const Array* sizes) {
  for (size_t index = 0; index < keys.count().value(); ++index) {
    if (sizes == nullptr) {
      results_.emplace_back(table, keys.bits(index));
    } else {
      results_.emplace_back(table, keys.bits(index), Count({sizes->bits(index)}, "a size"));
    }
    pointers_.push_back(results_.back().get());
  }
}

Ref TypedResults::python() const {
  return make_list(results_.size(), [&](size_t index) { return results_[index].python(); });
}

UnionResult::UnionResult(const ValueTable& table, uint64_t key, size_t size)
    : type_(table.at(key)) {
  value_ = storage_.allocate(std::max<size_t>(size, type_.codec.size) + kSpare);
  if (type_.shape == Shape::Pointer && type_.count_key) {
    counter_ = &table.at(*type_.count_key);
  } else if (type_.shape != Shape::Scalar) {
    fail(PyExc_TypeError, std::string(type_.name) + " is neither one value nor counted structs");
  }
}

bool UnionResult::wants_more(int status) {
  if (status != 0 || counter_ == nullptr) return false;
  const size_t width = std::exchange(counter_, nullptr)->codec.size;
  count_ = Count({load_integer(value_, width, false)}, "the library's count").allocatable();
  items_ = room_.allocate(count_ * type_.codec.size);
  store(value_, items_);
  return count_ != 0;
}

Ref UnionResult::python() const {
  return items_ != nullptr ? decode_list(type_.codec, items_, count_) : decode(type_.codec, value_);
}

}  // namespace bindings
