// The one exception that the planner reports to its user, and the place that it points at.
#pragma once

#include <stdexcept>
#include <string>

namespace bindgen {

struct Location {
  std::string file;
  unsigned line = 0;
};

class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message) : std::runtime_error(message) {}
  Error(const Location& where, const std::string& message)
      : std::runtime_error(where.file + ":" + std::to_string(where.line) + ": " + message) {}
};

}  // namespace bindgen
