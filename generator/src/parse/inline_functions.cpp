#include "parse/inline_functions.hpp"

#include "parse/refusals.hpp"

namespace bindgen {

void require_self_contained(CXCursor function, Files& files) {
  std::vector<CXCursor> open{clang_getCursorDefinition(function)};
  if (clang_Cursor_isNull(open[0]) != 0) throw Unbindable{"it is static, and has no definition"};
  std::set<std::string> seen;
  while (!open.empty()) {
    const CXCursor cursor = open.back();
    open.pop_back();
    for (const CXCursor child : clang::children(cursor)) open.push_back(child);
    if (cursor.kind != CXCursor_DeclRefExpr) continue;
    const CXCursor used = clang_getCursorReferenced(cursor);
    const std::string name = clang::spelling(used);
    const bool is_function = used.kind == CXCursor_FunctionDecl;
    const bool is_global =
        used.kind == CXCursor_VarDecl && clang_getCursorLinkage(used) != CXLinkage_NoLinkage;
    if ((!is_function && !is_global) || name.starts_with("__") || files.owner_of(used).is_libc ||
        !seen.insert(name).second)
      continue;
    if (const CXCursor definition = clang_getCursorDefinition(used);
        clang_Cursor_isNull(definition) == 0) {
      open.push_back(definition);
    } else if (is_function || clang_Cursor_getStorageClass(used) == CX_SC_Extern) {
      throw Unbindable{"it is inline, and needs the library's '" + name + "'"};
    }
  }
}

}  // namespace bindgen
