// The roles of arrays: those that the caller gives as lists, and those that the library fills.
#pragma once

#include "core/scratch.hpp"
#include "objects/codec.hpp"
#include "roles/count.hpp"

namespace bindings {

struct ArrayOptions {
  bool checks = false;           // The classes of its items.
  bool exact = false;            // Its count is another list's length, so more items are a mistake.
  bool optional = false;         // It may be empty, whatever its count.
  bool never_null = false;       // The library refuses NULL even for no items.
  bool accepts_address = false;  // An int is the address of a C array.
};

class UntypedArray : Pinned {
 public:
  UntypedArray(PyObject* object, const Codec& codec, const Count& count, ArrayOptions options);
  ~UntypedArray() {
    if (extras_ != nullptr) [[unlikely]]
      release();
  }

  [[nodiscard]] const Count& count() const { return count_; }
  // The items that were copied: none, where the caller's own memory is passed.
  [[nodiscard]] std::span<const std::byte> copies() const { return {items_, copied_size_}; }
  // Of an array of integers or enums.
  [[nodiscard]] uint64_t bits(size_t index) const {
    return load_integer(items_ + index * item_size_, item_size_, false);
  }
  [[nodiscard]] bool contains(uint64_t value) const;
  // Of an array of structs.
  void inspect() const;
  // Of an array of pointers: refuses a buffer or a tensor that has fewer bytes than its size.
  void require_room(const UntypedArray& sizes) const;

 protected:
  std::byte* items_ = nullptr;

 private:
  // What only some arrays need.
  struct Extras;

  template <typename Bits>
  bool copy_plain(PyObject* sequence, const Codec& codec);
  void convert(PyObject* object, const Codec& codec, ArrayOptions options);
  void convert_item(PyObject* item, size_t index, const Codec& codec, ArrayOptions options);
  bool pass_in_place(PyObject* object, const Codec& codec);
  void release();

  alignas(std::max_align_t) std::array<std::byte, 64> few_;
  Extras* extras_ = nullptr;
  Count count_;
  size_t item_size_;
  size_t copied_size_ = 0;
};

template <typename Item>
class Array : public UntypedArray {
  static_assert(alignof(Item) <= alignof(std::max_align_t));

 public:
  using UntypedArray::UntypedArray;
  [[nodiscard]] Item* get() const { return reinterpret_cast<Item*>(items_); }
};

// Passes on to the caller's structs what the library wrote to their copies in an array.
class WriteBack : Pinned {
 public:
  WriteBack(PyObject* object, const Class& info, const UntypedArray& array);
  void finish() const;

 private:
  const std::byte* copies_;
  std::vector<Ref> originals_;
};

// A capacity of zero passes NULL, which asks the library for the count alone.
class UntypedArrayResult {
 public:
  UntypedArrayResult(const Codec& codec, const Count& capacity, Pack pack);
  [[nodiscard]] Ref python() const { return pack_(codec_, items_, length_); }

 protected:
  std::byte* items_ = nullptr;

 private:
  Scratch<64> storage_;
  Codec codec_;
  Pack pack_;
  size_t length_;
};

template <typename Item>
class ArrayResult : public UntypedArrayResult {
  static_assert(alignof(Item) <= alignof(std::max_align_t));

 public:
  using UntypedArrayResult::UntypedArrayResult;
  [[nodiscard]] Item* get() const { return reinterpret_cast<Item*>(items_); }
};

// An array that the library owns. Python gets copies.
template <typename Item, typename Length>
class LentArray {
 public:
  LentArray(const Codec& codec, const Length* length) : codec_(codec), length_(length) {}
  [[nodiscard]] Item** get() { return &items_; }
  [[nodiscard]] Ref python() const {
    return decode_list(codec_, items_, items_ != nullptr ? static_cast<size_t>(*length_) : 0);
  }

 private:
  Codec codec_;
  const Length* length_;
  Item* items_ = nullptr;
};

// Bytes of exactly the length asked for. Existing programs expect spaces after the text's NUL.
class TextResult {
 public:
  explicit TextResult(const Count& length);
  [[nodiscard]] char* get() const { return characters_; }
  [[nodiscard]] Ref python() const {
    return Ref::own(PyBytes_FromStringAndSize(characters_, static_cast<Py_ssize_t>(length_)));
  }

 private:
  Scratch<256> storage_;
  size_t length_;
  char* characters_;
};

// The text up to its NUL.
template <typename Character>
class StrResult {
 public:
  explicit StrResult(const Count& length)
      : length_(length.allocatable()), characters_(storage_.allocate(length_ + 1)) {}
  [[nodiscard]] Character* get() const { return reinterpret_cast<Character*>(characters_); }
  [[nodiscard]] Ref python() const { return pack_str({}, characters_, length_); }

 private:
  Scratch<128> storage_;
  size_t length_;
  std::byte* characters_;
};

}  // namespace bindings
