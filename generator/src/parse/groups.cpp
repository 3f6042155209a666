#include "parse/groups.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "parse/doxygen.hpp"

namespace bindgen {
namespace {

constexpr size_t kLongestTitle = 200;

// Reads past the next command, and gives its name, which may be a brace.
std::string_view take_command(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_of("\\@"), text.size() - 1) + 1);
  if (!text.starts_with('{') && !text.starts_with('}')) return take_word(text);
  return std::exchange(text, text.substr(1)).substr(0, 1);
}

std::string_view take_label(std::string_view& text) {
  skip_spaces(text);
  return take_word(text);
}

}  // namespace

void Groups::read(std::string_view comment, size_t end) {
  while (!comment.empty()) {
    const std::string_view command = take_command(comment);
    if (command == "defgroup" || command == "addtogroup") {
      named_ = take_label(comment);
      const std::string_view near = comment.substr(0, kLongestTitle);
      const std::string_view title = trim(near.substr(0, near.find_first_of("\n\\@*")));
      if (!title.empty()) titles_.emplace(named_, title);
    } else if (command == "name") {
      named_ = {};
    } else if (command == "{") {
      open_.push_back(named_.empty() && !open_.empty() ? open_.back() : std::exchange(named_, {}));
    } else if (command == "}" && !open_.empty()) {
      open_.pop_back();
    }
  }
  from_offset_[end] = open_.empty() ? "" : open_.back();
}

std::string Groups::title(size_t offset, std::string_view comment) const {
  auto found = titles_.end();
  while (!comment.empty() && found == titles_.end()) {
    if (take_command(comment) == "ingroup") found = titles_.find(take_label(comment));
  }
  if (found == titles_.end()) {
    found = titles_.find(std::prev(from_offset_.upper_bound(offset))->second);
  }
  return found == titles_.end() ? "" : read_doxygen(found->second).summary;
}

}  // namespace bindgen
