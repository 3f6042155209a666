#include "roles/arrays.hpp"

#include <algorithm>

#include "objects/block.hpp"
#include "objects/classes.hpp"

namespace bindings {

UntypedArray::UntypedArray(PyObject* object, const Codec& codec, const Count& count,
                           const ArrayOptions& options)
    : count_(count), item_size_(codec.size) {
  if (!PyList_CheckExact(object) && !PyTuple_CheckExact(object)) {
    if (pass_in_place(object, codec)) return;
    if (options.accepts_address && PyLong_Check(object)) {
      items_ = reinterpret_cast<std::byte*>(to_integer(object, kWidthOf<uintptr_t>));
      if (items_ == nullptr) count.require_at_most(0, "item");
      return;
    }
  }
  const Items items(object);
  if (items.size() != 0 || !options.optional) count.require_at_most(items.size(), "item");
  if (items.size() == 0 && !options.never_null) return;
  items_ = converted_.allocate((items.size() + (options.never_null ? 1 : 0)) * codec.size);
  if (options.accepts_address && codec.kind == Codec::Kind::Text) {
    items.for_each([&](size_t index, PyObject* item) {
      const Codec address{Codec::Kind::Address, codec.size};
      encode(PyLong_Check(item) ? address : codec, item, items_, index * codec.size, holdings_);
    });
    return;
  }
  encode_items(codec, items, items_, holdings_);
  copied_size_ = items.size() * codec.size;
  for (const Held& held : holdings_) check_count(copies(), held.offset, held.object.get());
}

UntypedArray::~UntypedArray() = default;

// One instance is an array of one. A view of the user's own memory may have more behind it.
bool UntypedArray::pass_in_place(PyObject* object, const Codec& codec) {
  if (codec.cls == nullptr) return false;
  const bool fits = codec.kind == Codec::Kind::Struct
                        ? is_struct_of(object, *codec.cls)
                        : is_cell(object) && as_instance(object).info->size == codec.size;
  if (!fits) return false;
  Instance& instance = as_instance(object);
  if (!instance.is_foreign()) count_.require_at_most(1, "item");
  holdings_.push_back({0, pin_and_check(instance)});
  items_ = instance.data;
  return true;
}

WriteBack::WriteBack(PyObject* object, const Class& info, const UntypedArray& array)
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

UntypedArrayResult::UntypedArrayResult(const Codec& codec, const Count& capacity, Pack pack)
    : codec_(codec), pack_(pack), length_(capacity.allocatable()) {
  if (length_ != 0) items_ = storage_.allocate(length_ * codec.size);
}

TextResult::TextResult(const Count& length)
    : length_(length.allocatable()),
      characters_(reinterpret_cast<char*>(storage_.allocate(length_ + 1))) {
  std::memset(characters_, ' ', length_);
}

}  // namespace bindings
