// The exceptions of a module whose functions raise. Each holds the C status as `.status`.
#pragma once

#include <climits>

#include "core/lazy.hpp"
#include "core/python.hpp"

namespace bindings {

struct Exception {
  const char* name;  // With its module.
  int status;        // The one that it stands for, unless it is the base.
  const char* doc;
  Lazy<Ref> made{};
};

Ref make_exception_attribute(void* info);

inline constexpr int kNoDetail = INT_MIN;

// The library's own text, or nothing.
std::string_view describe_status(int status);

// Sets Python's error, and returns nothing. Unwinding would cost several times the rest.
Ref raise_status(int status, int detail = kNoDetail);

// The body of a checker: it returns 0 for success and for `excused`, and raises for the rest.
Ref check_status(PyObject* status, int excused);

}  // namespace bindings
