#include "parse/comments.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace bindgen {
namespace {

// No comment is looked for further off, which keeps the whole search linear.
constexpr size_t kReach = 4096;

size_t end_of_literal(std::string_view source, size_t quote) {
  size_t index = quote + 1;
  while (index < source.size() && source[index] != source[quote] && source[index] != '\n') {
    index += source[index] == '\\' ? 2 : 1;
  }
  return std::min(index + 1, source.size());
}

size_t end_of_comment(std::string_view source, size_t begin) {
  if (source[begin + 1] == '/') return std::min(source.find('\n', begin), source.size());
  const size_t close = source.find("*/", begin + 2);
  return close == kNowhere ? source.size() : close + 2;
}

bool is_documentation(std::string_view comment) {
  if (is_any_of(comment.substr(0, 4), {"/***", "/**/", "////"})) return false;  // A banner.
  return is_any_of(comment.substr(0, 3), {"/**", "/*!", "///", "//!"});
}

// Whether `code`, which starts at a declaration's name, holds no more than that declaration.
bool ends_with_declaration(std::string_view code) {
  code = trim(code);
  if (code.starts_with('#') || contains(code, "\n#")) return false;
  const size_t separator = code.find_first_of(",;{}");
  return separator == kNowhere ||
         (separator + 1 == code.size() && !contains("{}", code.substr(separator)));
}

// Whether `code`, which ends at a declaration's name, holds no other declaration. The same name
// may stand there once more, in another branch of an #if.
bool starts_with_declaration(std::string_view code, std::string_view name) {
  if (contains(code, "#else") && contains(code, std::string(name) + "(")) return true;
  const size_t definition = code.find("#define");
  const bool other_macro = definition != kNowhere && contains(code.substr(definition), "\n");
  return !other_macro && code.find_first_of(",;{}") == kNowhere;
}

}  // namespace

CommentIndex::CommentIndex(std::string_view source) : source_(source), code_(source) {
  for (size_t index = 0; index + 1 < source.size();) {
    const std::string_view start = source.substr(index, 2);
    const bool is_comment = start == "/*" || start == "//";
    if (!is_comment && start[0] != '"' && start[0] != '\'') {
      ++index;
      continue;
    }
    const size_t end = is_comment ? end_of_comment(source, index) : end_of_literal(source, index);
    const std::string_view text = between(index, end);
    // A banner of stars may open a group too.
    if (is_documentation(text) || text.starts_with("/***")) groups_.read(text, end);
    if (is_documentation(text)) {
      const bool continues = start == "//" && !comments_.empty() &&
                             source[comments_.back().begin + 1] == '/' &&
                             trim(between(comments_.back().end, index)).empty();
      if (continues) {
        comments_.back().end = end;
      } else {
        comments_.push_back({index, end, text.size() > 3 && text[3] == '<'});
      }
    }
    for (; index < end; ++index) code_[index] = code_[index] == '\n' ? '\n' : ' ';
  }
}

std::string_view CommentIndex::find(size_t offset, std::string_view name) const {
  const std::string_view code = code_;
  const auto next = std::ranges::lower_bound(comments_, offset, {}, &Span::begin);
  if (next != comments_.end() && next->trailing && next->begin - offset < kReach &&
      ends_with_declaration(code.substr(offset, next->begin - offset))) {
    return between(next->begin, next->end);
  }
  if (next == comments_.begin()) return {};
  const Span& previous = *std::prev(next);
  if (previous.trailing || previous.end > offset || offset - previous.end > kReach ||
      !starts_with_declaration(code.substr(previous.end, offset - previous.end), name)) {
    return {};
  }
  return between(previous.begin, previous.end);
}

}  // namespace bindgen
