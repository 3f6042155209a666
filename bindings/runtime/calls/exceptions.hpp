// The exceptions of a module whose functions raise. Their common base is in _exceptions.py.
#pragma once

#include <optional>

#include "values/descriptors.hpp"

namespace bindings {

struct Errors;

struct Exception {
  const char* name;  // With its module.
  int status;        // The one that it stands for, unless it is the base.
  const char* doc;   // Null for a class that the package has already, under that name.
  Errors* family;
  PyObject* type = nullptr;
};

Ref make_exception_attribute(void* info);

struct Failure {
  int status;
  std::optional<int> detail{};
  const char* function = "";
  Ref log{};
  Ref results{};
  Ref arguments{};  // By name, for a class that looks into them for the reason.
};

struct Errors {
  std::span<Exception> classes;  // The base of the others comes first.
  const char* message;
  // The statuses that stand for a library and a function that are not there, or zero.
  int no_library;
  int no_function;
  // The second code of a status that has two.
  struct {
    const char* attribute;
    const char* keyword;
    Enumeration* values;
    const char* message;
  } detail{};

  [[nodiscard]] bool is_hand_written() const { return classes.front().doc == nullptr; }
  // Sets Python's error, and returns nothing. Unwinding would cost several times the rest.
  [[nodiscard]] Ref raise(const Failure& failure) const;
  // Makes the loader's error, which is set, one of these too.
  void join_missing(const char* function) const;
};

}  // namespace bindings
