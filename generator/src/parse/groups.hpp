// Follows the Doxygen groups of one header, which are the chapters of its reference.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace bindgen {

class Groups {
 public:
  // Takes the documentation comments in their order. `end` is where this one ends in the header.
  void read(std::string_view comment, size_t end);

  // The title of the group of the declaration at `offset`, whose own comment may name another.
  [[nodiscard]] std::string title(size_t offset, std::string_view comment) const;

 private:
  // These three hold the groups' labels, and not their titles.
  std::string_view named_;              // What the next brace opens.
  std::vector<std::string_view> open_;  // From the outermost on.
  std::map<size_t, std::string_view> from_offset_{{0, ""}};
  std::map<std::string_view, std::string_view> titles_;
};

}  // namespace bindgen
