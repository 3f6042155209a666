// Copies libclang's declarations into the model, with all the types that they use.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>

#include "model/model.hpp"
#include "parse/files.hpp"

namespace bindgen {

class DeclarationReader {
 public:
  // The C library's structs are opaque, except those in `whole`. It adds each that is held by
  // value.
  DeclarationReader(Files& files, std::set<std::string>& whole, Model& model)
      : files_(files), whole_(whole), model_(model) {}

  // Runs `read`. If it meets something unbindable, the model lists `declaration` as such, and is
  // otherwise as it was before.
  void attempt(CXCursor declaration, const std::function<void()>& read);

  Type read_type(CXType type, CXCursor user);
  // The function under the name that its declaration writes.
  Function read_function(CXCursor cursor);
  Variable read_variable(CXCursor cursor);
  // Name, place and documentation.
  Declaration describe(CXCursor cursor);
  // The identifiers that a parameter's declaration writes, before any macro is expanded.
  [[nodiscard]] std::vector<std::string> written_identifiers(CXCursor parameter);

 private:
  struct CursorTraits {
    size_t operator()(CXCursor cursor) const { return clang_hashCursor(cursor); }
    bool operator()(CXCursor one, CXCursor other) const {
      return clang_equalCursors(one, other) != 0;
    }
  };

  Type read_unqualified(CXType type, CXCursor user);
  Type read_parameter_type(CXType type, CXCursor user);
  Type read_signature(CXType type, CXCursor user);
  Type read_typedef(CXCursor cursor);
  Type read_tagged(CXType type);
  void read_enum(CXCursor cursor, Enum& read);
  void read_record(CXCursor cursor, Record& read);
  void read_fields(CXType holder, const Field& enclosing, Record& record);
  [[nodiscard]] std::string_view written_name(CXCursor cursor);
  Type by_value(Type type);

  Files& files_;
  std::set<std::string>& whole_;
  Model& model_;
  std::set<std::string> opaque_;  // Of the C library.
  std::unordered_map<CXCursor, Type, CursorTraits, CursorTraits> tagged_;
  std::map<std::string, int> unnamed_counts_;
  std::vector<CXCursor> tag_order_;
  std::unordered_map<CXCursor, std::string, CursorTraits, CursorTraits> unbindable_;
  size_t depth_ = 0;
};

}  // namespace bindgen
