// The roles of arrays: those that the caller gives as lists, and those that the library fills.
#pragma once

#include "python/scratch.hpp"
#include "roles/checks.hpp"
#include "structs/conversion.hpp"

namespace bindings {

struct ArrayOptions {
  MemoryUse use{};               // Of items that are pointers.
  bool exact = false;            // Its count is another list's length, so more items are a mistake.
  bool optional = false;         // It may be empty, whatever its count.
  bool never_null = false;       // The library refuses NULL even for no items.
  bool accepts_address = false;  // An int is the address of a C array.
};

class Array : Pinned {
 public:
  Array(PyObject* object, Borrower& borrower, const Codec& codec, const Count& count,
        ArrayOptions options);
  ~Array() {
    if (extras_ != nullptr) [[unlikely]]
      release();
  }

  [[nodiscard]] AnyPointer get() const { return {items_}; }
  [[nodiscard]] const Count& count() const { return count_; }
  // The items that were copied: none, where the caller's own memory is passed.
  [[nodiscard]] std::span<const std::byte> copies() const { return {items_, copied_size_}; }
  // Of an array of integers or enums.
  [[nodiscard]] uint64_t bits(size_t index) const {
    return load_integer(items_ + index * item_size_, item_size_, false);
  }
  [[nodiscard]] bool contains(uint64_t value) const;
  // Of an array of structs.
  void inspect(Borrower& borrower) const;
  // Of an array of pointers: refuses a buffer or a tensor that has fewer bytes than its size.
  void require_room(const Array& sizes) const;

 private:
  // What only some arrays need.
  struct Extras;

  template <typename Bits>
  bool copy_plain(PyObject* sequence, const Codec& codec);
  void convert(PyObject* object, Borrower& borrower, const Codec& codec, ArrayOptions options);
  void convert_item(PyObject* item, size_t index, Borrower& borrower, const Codec& codec,
                    ArrayOptions options);
  bool pass_in_place(PyObject* object, const Codec& codec);
  void release();

  alignas(std::max_align_t) std::array<std::byte, 64> few_;
  std::byte* items_ = nullptr;
  Extras* extras_ = nullptr;
  Count count_;
  size_t item_size_;
  size_t copied_size_ = 0;
};

// Passes on to the caller's structs what the library wrote to their copies in an array.
class WriteBack : Pinned {
 public:
  WriteBack(PyObject* object, const Class& info, const Array& array);
  void finish() const;

 private:
  const std::byte* copies_;
  std::vector<Ref> originals_;
};

// What the room for a result holds before the call.
enum class Blank : uint8_t {
  Null,  // Zeros, and no room at all is NULL, which asks the library for the count alone.
  Zeros,
  Spaces  // Existing programs expect these after a text's NUL.
};

// Room that the binding supplies, and whose items are a result. A spare item ends any text.
class Output {
 public:
  [[gnu::always_inline]] Output(const Codec& codec, size_t length, Pack pack, Blank blank)
      : codec_(codec), pack_(pack), length_(length) {
    if (length != 0 || blank != Blank::Null) items_ = storage_.allocate((length + 1) * codec.size);
    if (blank == Blank::Spaces) std::memset(items_, ' ', length);
  }
  [[nodiscard]] AnyPointer get() const { return {items_}; }
  void shorten(Extent filled) { length_ = std::min(length_, filled.value); }
  [[nodiscard]] Ref python() const { return pack_(codec_, items_, length_); }

 private:
  Scratch<256> storage_;
  Codec codec_;
  Pack pack_;
  size_t length_;
  std::byte* items_ = nullptr;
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

}  // namespace bindings
