#include "plan/names.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace bindgen {
namespace {

std::string without_prefix(const Library& library, const std::string& name) {
  const bool has_prefix = name.starts_with(library.prefix) && name != library.prefix;
  return has_prefix ? name.substr(library.prefix.size()) : name;
}

// The whole words that all members start with.
size_t common_prefix_length(const Enum& enumeration) {
  std::string_view prefix = enumeration.enumerators.front().name;
  const auto leaves_a_name = [&](const Enumerator& member) {
    return member.name.starts_with(prefix) && is_identifier(member.name.substr(prefix.size()));
  };
  while (!prefix.empty() &&
         !(prefix.ends_with('_') && std::ranges::all_of(enumeration.enumerators, leaves_a_name))) {
    prefix.remove_suffix(1);
  }
  return prefix.size();
}

}  // namespace

std::string python_identifier(const std::string& name) {
  const bool is_keyword =
      is_any_of(name, {"False", "None",   "True",   "and",   "as",   "assert", "async",
                       "await", "class",  "def",    "del",   "elif", "except", "finally",
                       "from",  "global", "import", "in",    "is",   "lambda", "nonlocal",
                       "not",   "or",     "pass",   "raise", "try",  "with",   "yield"});
  return is_keyword ? name + "_" : name;
}

std::string cython_identifier(const std::string& name) {
  const bool is_keyword = is_any_of(
      name, {"cdef", "cimport", "cpdef", "ctypedef", "include", "print", "exec", "object", "NULL"});
  return is_keyword ? name + "_" : python_identifier(name);
}

std::string python_function_name(const Library& library, const std::string& name) {
  if (!library.is_pythonic()) return python_identifier(name);
  return python_identifier(join(words(without_prefix(library, name)), "_"));
}

std::string python_parameter_name(const Library& library, const std::string& name) {
  if (library.is_pythonic()) return python_identifier(join(words(name), "_"));
  // Existing programs pass these as keywords.
  if (name == "input") return "input_";
  if (name == "type") return "typename";
  if (name == "len") return "length";
  if (name == "format") return "pformat";
  if (name == "bytes") return "numbytes";
  return python_identifier(name);
}

std::string python_class_name(const Library& library, const std::string& name) {
  return python_identifier(library.is_pythonic() ? without_prefix(library, name) : name);
}

std::vector<std::string> python_member_names(const Library& library, const Enum& enumeration) {
  const bool shortens = library.is_pythonic() && !enumeration.enumerators.empty();
  const size_t skipped = shortens ? common_prefix_length(enumeration) : 0;
  std::vector<std::string> names;
  names.reserve(enumeration.enumerators.size());
  for (const Enumerator& member : enumeration.enumerators) {
    names.push_back(python_identifier(member.name.substr(skipped)));
  }
  return names;
}

}  // namespace bindgen
