// Says whose each included file is: the library's, the C library's, or another's.
#pragma once

#include "parse/clang.hpp"
#include "parse/comments.hpp"
#include "parse/parse.hpp"

namespace bindgen {

class Files {
 public:
  struct Owner {
    std::string header;  // The bound one that it is, or that binds it.
    bool is_libc = false;
  };

  Files(const clang::Unit& unit, const ParseRequest& request) : unit_(unit), request_(request) {}

  const Owner& owner_of(CXFile file);
  const Owner& owner_of(CXCursor cursor) { return owner_of(clang::position(cursor).file); }
  const CommentIndex& comments_of(CXFile file);

  // Notes the bound files, the functions that they show only to C++, and the keywords in use.
  void describe(Model& model);

 private:
  void list_cpp_functions(CXFile file, Model& model);

  const clang::Unit& unit_;
  const ParseRequest& request_;
  std::map<CXFile, Owner> owners_;
  std::map<CXFile, CommentIndex> comments_;
};

}  // namespace bindgen
