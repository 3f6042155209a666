// Counts that the binding supplies, and the results whose length the library tells.
#pragma once

#include "roles/arrays.hpp"

namespace bindings {

// The length of a list argument.
size_t length_of(PyObject* list, Width width);

// A number that the binding supplies: a list's length, a value's size, or what a rule says.
template <typename Value>
class Supplied {
 public:
  explicit Supplied(uint64_t value) : value_(static_cast<Value>(value)) {}
  [[nodiscard]] Value* place() { return &value_; }
  [[nodiscard]] Value get() const { return value_; }

 private:
  Value value_;
};

// How many items a call makes room for. The first call has none, and so asks for the count. The
// list may grow before the next, so the call is repeated until the room is enough.
class UntypedRoom {
 public:
  // `too_small` is the status that asks for more.
  explicit UntypedRoom(int too_small) : too_small_(too_small) {}

  void start_at(const Count& capacity) { capacity_ = capacity.allocatable(); }
  [[nodiscard]] size_t capacity() const { return capacity_; }
  // How many items the last call wrote.
  [[nodiscard]] size_t filled() const { return filled_; }

  // Takes a call's answer. Where another call is needed, the room has grown.
  bool wants_more(int status, Extent count, Width width);

 private:
  int too_small_;
  int calls_ = 0;
  size_t capacity_ = 0;
  size_t filled_ = 0;
};

template <typename Value>
class Room : public UntypedRoom {
 public:
  using UntypedRoom::UntypedRoom;
  [[nodiscard]] Value* get() { return &(count_ = static_cast<Value>(capacity())); }
  bool wants_more(int status) {
    return UntypedRoom::wants_more(status, Extent::of(count_), kWidthOf<Value>);
  }

 private:
  Value count_{};
};

class GrowingArray {
 public:
  GrowingArray(const Codec& codec, const UntypedRoom& room, Pack pack)
      : codec_(codec), room_(room), pack_(pack) {}
  [[nodiscard]] AnyPointer get();
  [[nodiscard]] Ref python() const { return pack_(codec_, items_.data(), room_.filled()); }

 private:
  Codec codec_;
  const UntypedRoom& room_;
  Pack pack_;
  std::vector<std::byte> items_;
};

}  // namespace bindings
