#include "parse/files.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "base/text.hpp"

namespace bindgen {
namespace {

constexpr auto kCppSpellings = std::to_array<std::pair<const char*, const char*>>({
    {"restrict", "__restrict__"},
    {"_Bool", "bool"},
    {"_Noreturn", "__attribute__((noreturn))"},
    {"_Static_assert", "static_assert"},
    {"_Alignas", "alignas"},
    {"_Alignof", "alignof"},
    {"_Thread_local", "thread_local"},
});

// The path below the deepest of the folders that holds it. Empty where none does.
std::string below(const std::string& path, const std::vector<std::string>& folders) {
  std::string rest;
  for (const std::string& folder : folders) {
    const std::string start = (std::filesystem::path(folder) / "").lexically_normal();
    if (path.starts_with(start) && (rest.empty() || path.size() - start.size() < rest.size()))
      rest = path.substr(start.size());
  }
  return rest;
}

bool has_word(std::string_view code, std::string_view word) {
  for (size_t at = code.find(word); at != kNowhere; at = code.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_word_character(code[at - 1])) &&
        (end == code.size() || !is_word_character(code[end])))
      return true;
  }
  return false;
}

// The names of the functions that some C++ declares, each with the line within it.
std::vector<std::pair<std::string, unsigned>> functions_in(std::string_view code) {
  std::vector<std::pair<std::string, unsigned>> found;
  std::string last;
  std::string before_last;
  int depth = 0;
  unsigned number = 0;
  for (const std::string& line : split(code, '\n')) {
    for (std::string_view rest = trim(line); !rest.empty() && rest[0] != '#'; skip_spaces(rest)) {
      std::string token(take_word(rest));
      if (token.empty()) token = rest.substr(0, 1), rest.remove_prefix(1);
      if (token == "(" && depth == 0 && is_identifier(last) && last != upper_case(last) &&
          last[0] != '_' && (is_identifier(before_last) || before_last == "*"))
        found.emplace_back(last, number);
      if (token == "(" || (token == "{" && last != "extern")) ++depth;
      if ((token == ")" || token == "}") && depth > 0) --depth;
      before_last = std::exchange(last, token);
    }
    ++number;
  }
  return found;
}

}  // namespace

const Files::Owner& Files::owner_of(CXFile file) {
  const auto [entry, is_new] = owners_.try_emplace(file);
  Owner& owner = entry->second;
  if (!is_new) return owner;
  const std::string path =
      std::filesystem::path(clang::take(clang_getFileName(file))).lexically_normal();
  const std::string name = below(path, request_.include_folders);
  for (const BoundHeader& header : request_.headers) {
    const auto is_match = [&](const std::string& pattern) { return matches(pattern, name); };
    if (is_path_of(path, header.file) ||
        (owner.header.empty() && !name.empty() && std::ranges::any_of(header.binds, is_match)))
      owner.header = header.file;
  }
  // A toolkit may lie in /usr/include itself, but the C library's types are in folders below that.
  const std::string system = below(path, request_.system_folders);
  owner.is_libc = file == nullptr || (owner.header.empty() && !system.empty() &&
                                      (name.empty() || system.size() < name.size()));
  return owner;
}

// Asking libclang for a file's text takes longer the more macros were expanded before it.
const CommentIndex& Files::comments_of(CXFile file) {
  if (const auto known = comments_.find(file); known != comments_.end()) return known->second;
  return comments_.try_emplace(file, unit_.text(file)).first->second;
}

void Files::list_cpp_functions(CXFile file, Model& model) {
  for (const auto& [begin, end] : unit_.skipped(file)) {
    const std::string_view code =
        comments_of(file).code().substr(begin.offset, end.offset - begin.offset);
    if (!contains(code.substr(0, code.find('\n')), "__cplusplus")) continue;
    for (const auto& [name, line] : functions_in(code)) {
      if (model.find_function(name) != nullptr ||
          std::ranges::count(model.passed_over, name, &Unbound::name) != 0)
        continue;
      model.passed_over.push_back(
          {name, {begin.location().file, begin.line + line}, "it is declared only for C++"});
    }
  }
}

void Files::describe(Model& model) {
  for (CXFile file : unit_.included_files()) {
    const Owner& owner = owner_of(file);
    if (owner.is_libc) continue;
    if (!owner.header.empty() &&
        model.bound_files.try_emplace(clang::take(clang_getFileName(file)), owner.header).second)
      list_cpp_functions(file, model);
    for (const auto& [keyword, spelling] : kCppSpellings) {
      if (has_word(comments_of(file).code(), keyword)) model.cpp_spellings[keyword] = spelling;
    }
  }
}

}  // namespace bindgen
