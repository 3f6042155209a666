// Finds the documentation comment of a declaration in the source text. libclang's own look-up
// loses comments, and different ones in each of its versions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "parse/groups.hpp"

namespace bindgen {

class CommentIndex {
 public:
  explicit CommentIndex(std::string_view source);

  // The comment that documents the declaration whose name, `name`, stands at `offset`.
  [[nodiscard]] std::string_view find(size_t offset, std::string_view name) const;

  [[nodiscard]] const Groups& groups() const { return groups_; }
  [[nodiscard]] std::string_view source() const { return source_; }
  [[nodiscard]] std::string_view code() const { return code_; }

 private:
  struct Span {
    size_t begin = 0;
    size_t end = 0;
    bool trailing = false;  // Documents what stands before it.
  };

  [[nodiscard]] std::string_view between(size_t begin, size_t end) const {
    return source_.substr(begin, end - begin);
  }

  std::string_view source_;
  std::string code_;  // The source with all comments and literals blanked.
  std::vector<Span> comments_;
  Groups groups_;
};

}  // namespace bindgen
