#include "plan/names.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace bindgen {
namespace {

std::string without_prefix(const Library& library, const std::string& name) {
  const std::string rest =
      name.starts_with(library.prefix) ? name.substr(library.prefix.size()) : "";
  return is_identifier(rest) ? rest : name;
}

// Such as "_1" would be left with no name.
std::string snake_case(const std::string& name) {
  const std::string joined = join(words(name), "_");
  return is_identifier(joined) ? joined : name;
}

// Python's enum keeps "mro", _sunder_ and __dunder__ names for itself.
bool is_reserved_in_enum(const std::string& name) {
  const size_t leading = name.find_first_not_of('_');
  if (leading == std::string::npos) return false;
  const size_t trailing = name.size() - 1 - name.find_last_not_of('_');
  return name == "mro" || (leading == trailing && (leading == 1 || leading == 2));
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
      is_any_of(name, {"False", "None",     "True",   "and",   "as",   "assert", "async",
                       "await", "class",    "def",    "del",   "elif", "except", "finally",
                       "from",  "global",   "import", "in",    "is",   "lambda", "nonlocal",
                       "not",   "or",       "pass",   "raise", "try",  "with",   "yield",
                       "break", "continue", "else",   "for",   "if",   "return", "while"});
  return is_keyword ? name + "_" : name;
}

std::string cython_identifier(const std::string& name) {
  const bool is_keyword =
      is_any_of(name, {"cdef", "cimport", "cpdef", "ctypedef", "include", "print", "exec", "object",
                       "NULL", "complex", "DEF", "IF", "ELIF", "ELSE", "_entry", "_find"});
  return is_keyword ? name + "_" : python_identifier(name);
}

std::string python_function_name(const Library& library, const std::string& name) {
  if (!library.is_pythonic()) return python_identifier(name);
  return python_identifier(snake_case(without_prefix(library, name)));
}

std::string python_parameter_name(const Library& library, const std::string& name) {
  if (library.is_pythonic()) return python_identifier(snake_case(name));
  // Existing programs pass these as keywords.
  if (name == "input") return "input_";
  if (name == "type") return "typename";
  if (name == "len") return "length";
  if (name == "format") return "pformat";
  if (name == "bytes") return "numbytes";
  return python_identifier(name);
}

std::string python_class_name(const Library& library, const std::string& name) {
  return cython_identifier(library.is_pythonic() ? without_prefix(library, name) : name);
}

std::string python_field_name(const std::string& name) {
  // A struct's class and its constructor have these already.
  return is_any_of(name, {"getPtr", "_ptr", "cls"}) ? name + "_" : python_identifier(name);
}

std::vector<std::string> python_member_names(const Library& library, const Enum& enumeration) {
  const bool shortens = library.is_pythonic() && !enumeration.enumerators.empty();
  const size_t skipped = shortens ? common_prefix_length(enumeration) : 0;
  std::vector<std::string> names;
  names.reserve(enumeration.enumerators.size());
  for (const Enumerator& member : enumeration.enumerators) {
    const std::string name = member.name.substr(skipped);
    names.push_back(is_reserved_in_enum(name) ? name + "_" : python_identifier(name));
  }
  return names;
}

void Scope::add(const std::string& name, const std::string& c_name, const Location& where) {
  const std::string& holder = c_names_.try_emplace(name, c_name).first->second;
  if (holder == c_name) return;
  throw Error(where, "'" + holder + "' and '" + c_name + "' would both be named '" + name + "'");
}

}  // namespace bindgen
