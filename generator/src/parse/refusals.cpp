#include "parse/refusals.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace bindgen {
namespace {

// Some versions of libclang call a nameless type "struct (unnamed at file:1:2)".
bool is_nameless(const std::string& name) { return name.empty() || contains(name, "("); }

std::string about(CXCursor declaration, const std::string& problem) {
  const std::string name = clang::spelling(declaration);
  return (is_nameless(name) ? "this type " : "'" + name + "' ") + problem;
}

[[noreturn]] void refuse(CXCursor declaration, const std::string& problem) {
  throw Error(clang::position(declaration).location(), about(declaration, problem));
}

bool is_cpp_keyword(const std::string& name) {
  static const std::vector<std::string> kKeywords = split(
      "alignas alignof and and_eq bitand bitor catch class co_await co_return co_yield compl "
      "concept const_cast consteval constexpr constinit decltype delete dynamic_cast explicit "
      "export friend mutable namespace new noexcept not not_eq nullptr operator or or_eq private "
      "protected public reinterpret_cast requires static_assert static_cast template this "
      "thread_local throw try typeid typename using virtual xor xor_eq",
      ' ');
  return std::ranges::find(kKeywords, name) != kKeywords.end();
}

// Headers declare these for C alone, as types and constants, but a member cannot be named so.
bool is_misused_type_keyword(CXCursor declaration, const std::string& name) {
  return (declaration.kind == CXCursor_FieldDecl || declaration.kind == CXCursor_ParmDecl) &&
         is_any_of(name, {"bool", "true", "false", "char8_t", "char16_t", "char32_t", "wchar_t"});
}

void count_members(CXType type, CXCursor record, size_t levels, size_t& count) {
  check_nesting(levels, record);
  for (const CXCursor field : clang::fields(type)) {
    if (++count > kMaxMembers) {
      refuse(record, "has more than " + std::to_string(kMaxMembers) + " members, with nested ones");
    }
    const CXType inner = clang_getCanonicalType(clang_getCursorType(field));
    if (inner.kind == CXType_Record) count_members(inner, record, levels + 1, count);
  }
}

}  // namespace

std::string checked_name(CXCursor declaration) {
  std::string name = clang::spelling(declaration);
  if (is_nameless(name)) return "";
  if (!is_identifier(name)) {
    throw Unbindable{about(declaration, "has other characters than ASCII letters, digits and '_'")};
  }
  if (is_cpp_keyword(name) || is_misused_type_keyword(declaration, name)) {
    refuse(declaration, "is a keyword of C++, in which the bindings include this header");
  }
  return name;
}

void check_nesting(size_t levels, CXCursor declaration) {
  if (levels <= kMaxNesting) return;
  refuse(declaration, "is nested more than " + std::to_string(kMaxNesting) + " levels deep");
}

void check_parameters(CXType function, CXCursor declaration) {
  if (clang_getCanonicalType(function).kind != CXType_FunctionProto) return;
  if (clang_isFunctionTypeVariadic(function) != 0) {
    throw Unbindable{about(declaration, "takes a variable number of arguments")};
  }
  if (static_cast<size_t>(clang_getNumArgTypes(function)) > kMaxParameters) {
    refuse(declaration, "has more than " + std::to_string(kMaxParameters) + " parameters");
  }
}

void check_members(CXCursor record) {
  size_t count = 0;
  count_members(clang_getCursorType(record), record, 1, count);
  if (count == 0)
    throw Unbindable{about(record, "has no members, so C and C++ disagree about its size")};
}

}  // namespace bindgen
