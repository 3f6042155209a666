// Converts the numbers and the enum members that the functions take.
#pragma once

#include <string_view>
#include <vector>

#include "python/lazy.hpp"
#include "python/numbers.hpp"
#include "tensor.hpp"

namespace bindings::tma {

// Takes no float, which would be cut short without a word.
int64_t to_index(PyObject* object);

// A sequence with an int for each of `count` axes, which `axis_kind` names in an error.
PerAxis to_per_axis(PyObject* sequence, int count, const char* axis_kind);

// A member of one of the driver's enums. Rules go by its name, which no toolkit can lack.
struct Choice {
  int value = 0;
  std::string_view name;  // Without the prefix that all members share.

  [[nodiscard]] bool is(std::string_view other) const { return name == other; }
};

// One of the enums of `cuda.bindings.driver`, which is read at its first use.
class DriverEnum {
 public:
  constexpr DriverEnum(const char* name, std::string_view prefix) : name_(name), prefix_(prefix) {}

  // Takes a member or its value. Null and None stand for `fallback`.
  Choice choose(PyObject* object, int fallback);

 private:
  struct Members {
    Ref type;
    std::vector<std::pair<int, std::string>> names;
  };
  [[nodiscard]] Members load() const;

  const char* name_;
  std::string_view prefix_;
  Lazy<Members> members_;
};

inline bool is_given(PyObject* object) { return object != nullptr && object != Py_None; }

}  // namespace bindings::tma
