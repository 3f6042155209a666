#include "base/identifiers.hpp"

#include "base/text.hpp"

namespace bindgen {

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

}  // namespace bindgen
