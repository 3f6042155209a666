// A thin C++ face for libclang's C interface.
#pragma once

#include <clang-c/Index.h>

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace bindgen::clang {

// Where the text that a cursor came from was written, before any macro was expanded.
struct Position {
  CXFile file = nullptr;
  unsigned line = 0;
  unsigned offset = 0;

  [[nodiscard]] Location location() const;
};

std::string take(CXString text);
std::string spelling(CXCursor cursor);
Position position(CXSourceLocation location);
Position position(CXCursor cursor);
std::vector<CXCursor> children(CXCursor cursor);
std::vector<CXCursor> fields(CXType record);

// A parsed piece of C that exists only in memory.
class Unit {
 public:
  Unit(const std::string& source, const std::vector<std::string>& arguments);

  // After an error libclang still gives a plausible tree, with wrong sizes. So all are fatal.
  void throw_first_error(const std::string& last_header) const;
  // Lines of the source itself. An error in a header is thrown.
  [[nodiscard]] std::set<unsigned> lines_with_errors() const;

  [[nodiscard]] std::vector<CXCursor> top_level() const;
  [[nodiscard]] std::vector<std::string> tokens(CXCursor cursor) const;
  [[nodiscard]] std::string_view text(CXFile file) const;
  [[nodiscard]] std::vector<CXFile> included_files() const;
  // The start and end of each part of a file that the preprocessor left out.
  [[nodiscard]] std::vector<std::pair<Position, Position>> skipped(CXFile file) const;

 private:
  struct Problem {
    Position position;
    bool in_source = false;
    Position cause;
    std::string message;
  };
  [[nodiscard]] std::vector<Problem> errors() const;

  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit_;
};

}  // namespace bindgen::clang
