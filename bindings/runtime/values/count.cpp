#include "values/count.hpp"

namespace bindings {

void Count::refuse_negative() const {
  throw Error{size_error(), std::string(text_) + " must not be negative", true};
}

void Count::refuse_absurd() const {
  throw Error{size_error(),
              std::string(text_) + " is " + std::to_string(value_) + ", and the limit is " +
                  std::to_string(kMaxItems),
              true};
}

void Count::require_exactly(size_t items) const {
  if (items == value_) return;
  fail(size_error(), "expected " + std::to_string(value_) + (value_ == 1 ? " item (" : " items (") +
                         text_ + "), got " + std::to_string(items));
}

void Count::refuse_excess(size_t available, const char* unit) const {
  const bool is_literal = text_[0] >= '0' && text_[0] <= '9';
  fail(size_error(), "expected at least " + std::to_string(value_) + " " + unit +
                         (value_ == 1 ? "" : "s") +
                         (is_literal ? "" : " (" + std::string(text_) + ")") + ", got " +
                         std::to_string(available));
}

}  // namespace bindings
