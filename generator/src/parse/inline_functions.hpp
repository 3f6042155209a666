// Finds out whether a function that a header defines can be compiled into the bindings.
#pragma once

#include "parse/files.hpp"

namespace bindgen {

// Throws Unbindable where it needs a symbol of the library, which is not there at import.
void require_self_contained(CXCursor function, Files& files);

}  // namespace bindgen
