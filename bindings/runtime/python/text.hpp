// Puts error messages together.
#pragma once

#include <span>
#include <string>
#include <type_traits>

#include "python/python.hpp"

namespace bindings {

template <typename... Parts>
std::string text(const Parts&... parts) {
  std::string joined;
  const auto append = [&]<typename Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      joined += std::to_string(part);
    } else {
      joined += part;
    }
  };
  (append(parts), ...);
  return joined;
}

// As Python writes a tuple.
inline std::string tuple_text(std::span<const int64_t> values) {
  std::string joined;
  for (const int64_t value : values) joined += text(joined.empty() ? "" : ", ", value);
  return text("(", joined, values.size() == 1 ? ",)" : ")");
}

// Raises a ValueError.
template <typename... Parts>
[[noreturn]] [[gnu::cold]] void refuse(const Parts&... parts) {
  fail(PyExc_ValueError, text(parts...));
}

}  // namespace bindings
