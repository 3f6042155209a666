#include "roles/arrays.hpp"

#include <algorithm>

#include "python/buffers.hpp"
#include "python/text.hpp"
#include "structs/inspection.hpp"

namespace bindings {

struct Array::Extras {
  Scratch<256> converted;
  Holdings holdings;
  std::vector<std::pair<size_t, size_t>> rooms;  // The bytes behind an item, by its index.
  const Class* structs = nullptr;
  Struct* in_place = nullptr;
};

// Most arrays are a few ints or handles. Reading those runs no Python code, and keeps nothing.
template <typename Bits>
[[gnu::always_inline]] inline bool Array::copy_plain(PyObject* sequence, const Codec& codec) {
  const auto size = static_cast<size_t>(Py_SIZE(sequence));
  if (size == 0 || size != count_.value() || size > few_.size() / sizeof(Bits)) return false;
  PyObject** items = PySequence_Fast_ITEMS(sequence);
  for (size_t index = 0; index < size; ++index) {
    PyObject* item = items[index];
    int64_t value = 0;
    if (codec.cls != nullptr && is_cell_like(item, *codec.cls)) {
      value = load<Bits>(as_instance(item).data);
    } else if (!PyLong_CheckExact(item) || !read_digits(item, value) ||
               !kWidthOf<Bits>.holds(value)) {
      return false;
    }
    store(&few_[index * sizeof(Bits)], static_cast<Bits>(value));
  }
  items_ = few_.data();
  copied_size_ = size * sizeof(Bits);
  return true;
}

Array::Array(PyObject* object, Borrower& borrower, const Codec& codec, const Count& count,
             ArrayOptions options)
    : count_(count), item_size_(codec.size) {
  using enum Codec::Kind;
  const bool is_integer = codec.kind == Cell || codec.kind == Signed || codec.kind == Unsigned;
  if (is_integer && (PyTuple_CheckExact(object) || (kHasGil && PyList_CheckExact(object)))) {
    if (codec.size == sizeof(int64_t) && copy_plain<int64_t>(object, codec)) return;
    if (codec.size == sizeof(int32_t) && copy_plain<int32_t>(object, codec)) return;
  }
  extras_ = new Extras;
  try {
    convert(object, borrower, codec, options);
  } catch (...) {
    release();
    throw;
  }
}

void Array::release() { delete extras_; }

[[gnu::noinline]] void Array::convert(PyObject* object, Borrower& borrower, const Codec& codec,
                                      ArrayOptions options) {
  if (!PyList_CheckExact(object) && !PyTuple_CheckExact(object)) {
    if (is_cell(object)) ClassCheck(object, codec, borrower.checks());
    if (pass_in_place(object, codec)) return;
    if (options.accepts_address && PyLong_Check(object)) {
      items_ = reinterpret_cast<std::byte*>(to_integer(object, kWidthOf<uintptr_t>));
      if (items_ == nullptr) count_.require_at_most(0, "item");
      return;
    }
  }
  const Items items(object);
  if (items.size() != 0 || !options.optional) {
    if (options.exact) count_.require_exactly(items.size());
    count_.require_at_most(items.size(), "item");
  }
  if (items.size() == 0 && !options.never_null) return;
  items_ = extras_->converted.allocate((items.size() + (options.never_null ? 1 : 0)) * codec.size);
  items.for_each(
      [&](size_t index, PyObject* item) { convert_item(item, index, borrower, codec, options); });
  copied_size_ = items.size() * codec.size;
  extras_->structs = codec.cls;
}

void Array::convert_item(PyObject* item, size_t index, Borrower& borrower, const Codec& codec,
                         ArrayOptions options) {
  using enum Codec::Kind;
  const size_t offset = index * codec.size;
  std::byte* place = items_ + offset;
  const bool is_text = codec.kind == Text || codec.kind == Bytes || codec.kind == Str;
  std::optional<Memory> memory;
  if (codec.kind == Cell) {
    memory = borrow_for_handle(item, *codec.cls, borrower, options.use);
    if (!memory)
      return store_integer(place, codec.size, to_handle(item, *codec.cls, borrower.checks()));
  } else if (codec.kind == Enum) {
    return store_integer(place, codec.size,
                         to_member(item, *codec.enumeration, codec.size, borrower.checks()));
  } else if (codec.kind == Address || (is_text && options.accepts_address && PyLong_Check(item))) {
    if (borrower.checks() != nullptr) refuse_boxed_address(item);
    memory = borrower.tensor_or_buffer(item, options.use);
  } else {
    return encode(codec, item, items_, offset, extras_->holdings);
  }
  extras_->rooms.emplace_back(index, memory->room);
  store(place, memory->address);
}

// One instance is an array of one. A view of the user's own memory may have more behind it.
bool Array::pass_in_place(PyObject* object, const Codec& codec) {
  if (codec.kind == Codec::Kind::Struct) extras_->in_place = find_struct(object, *codec.cls);
  const bool is_handle = codec.kind == Codec::Kind::Cell && is_cell(object) &&
                         as_cell(object).info->size == codec.size;
  if (!is_handle && extras_->in_place == nullptr) return false;
  if (is_handle ? !as_cell(object).is_foreign() : !extras_->in_place->is_foreign) {
    count_.require_at_most(1, "item");
  }
  items_ = as_instance(object).data;
  return true;
}

bool Array::contains(uint64_t value) const {
  for (size_t index = 0; items_ != nullptr && index < count_.value(); ++index) {
    if (bits(index) == value) return true;
  }
  return false;
}

void Array::inspect(Borrower& borrower) const {
  const bool is_strict = borrower.checks() != nullptr;
  if (extras_->in_place != nullptr) {
    extras_->holdings = prepare_for_call(*extras_->in_place, is_strict);
  } else if (extras_->structs != nullptr) {
    prepare_structs(*extras_->structs, {items_, copied_size_}, extras_->holdings, is_strict);
  }
  borrower.holdings(extras_->holdings);
}

void Array::require_room(const Array& sizes) const {
  if (extras_ == nullptr) return;
  for (const auto& [index, room] : extras_->rooms) {
    if (index >= sizes.count().value() || sizes.bits(index) <= room) continue;
    fail(size_error(),
         text("item ", index, ": expected at least ", sizes.bits(index), " bytes, got ", room));
  }
}

WriteBack::WriteBack(PyObject* object, const Class& info, const Array& array)
    : copies_(array.copies().data()) {
  if (array.copies().empty()) return;
  const Items items(object);
  originals_.resize(std::min(items.size(), array.copies().size() / info.size));
  for (size_t index = 0; index < originals_.size(); ++index) {
    originals_[index] = items.item(index);
    to_struct(originals_[index].get(), info);  // Another thread may have changed the list.
  }
}

// Most such arrays lack their const and are only read, so only a struct that differs is written.
void WriteBack::finish() const {
  const std::byte* copy = copies_;
  for (const Ref& original : originals_) {
    const Instance& instance = as_instance(original.get());
    const size_t size = instance.info->size;
    if (std::memcmp(instance.data, copy, size) != 0) std::memcpy(instance.data, copy, size);
    copy += size;
  }
}

}  // namespace bindings
