// Valid C that cannot be bound. Each check throws an error that points at the declaration.
#pragma once

#include <string>

#include "parse/clang.hpp"

namespace bindgen {

// Costs only the declaration that is being read, where any other Error stops the library.
struct Unbindable {
  std::string reason;
};

// The declaration's name, which must be one in C++, Cython and Python too. It may have none.
std::string checked_name(CXCursor declaration);
void check_nesting(size_t levels, CXCursor declaration);
void check_parameters(CXType function, CXCursor declaration);
void check_members(CXCursor record);

}  // namespace bindgen
