// Writes lines that a crash cannot lose, and matches names against patterns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bindings::os {

// It has a descriptor of its own, so the program may close the one that it gave.
class Output {
 public:
  explicit Output(int descriptor);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  // With no buffer, and in one piece where the system allows. A failure is not the program's.
  void write(std::string_view text) const;

 private:
  intptr_t file_;  // A descriptor, or a handle.
};

// As a shell does, with *, ? and [a-z].
bool matches(const std::string& pattern, const char* name);

}  // namespace bindings::os
