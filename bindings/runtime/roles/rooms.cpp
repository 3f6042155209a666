#include "roles/rooms.hpp"

namespace bindings {
namespace {

// A list that outgrows so many answers is left to the library's own error.
constexpr int kMaxCalls = 16;
constexpr size_t kFirstGuess = 16;

}  // namespace

size_t length_of(PyObject* list, Width width) {
  const size_t length =
      has_cell_class(list) || (has_struct_class(list) && !as_struct(list).is_array())
          ? 1
          : Items(list).size();
  if (!width.holds(static_cast<int64_t>(length))) {
    fail(size_error(), std::to_string(length) + " items are too many");
  }
  return length;
}

bool UntypedRoom::wants_more(int status, Extent count, Width width) {
  filled_ = std::min<size_t>(count.value, capacity_);
  const bool is_short = status == 0 ? count.value > capacity_ : status == too_small_;
  if (!is_short || ++calls_ == kMaxCalls) return false;
  size_t wanted = count.value;
  if (wanted <= capacity_) {
    wanted = std::max(2 * capacity_, kFirstGuess);  // The library does not say how many.
  } else if (calls_ > 1 && wanted < kMaxItems / 2) {
    wanted += wanted / 2;  // The list is growing.
  }
  wanted = Count({wanted}, "the library's count").allocatable();
  const size_t bits = width.size * 8 - (width.sign == Sign::Signed ? 1 : 0);
  if (!width.holds(static_cast<int64_t>(wanted))) wanted = (size_t{1} << bits) - 1;
  return std::exchange(capacity_, wanted) != wanted;
}

// One spare item ends a text that the library counts without its NUL.
AnyPointer GrowingArray::get() {
  if (room_.capacity() == 0) return {};
  items_.assign((room_.capacity() + 1) * codec_.size, std::byte{});
  return {items_.data()};
}

}  // namespace bindings
