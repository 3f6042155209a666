// Opens the loader's library, and finds its functions. All of this needs the GIL.
#pragma once

#include <string>

#include "loader/interface.hpp"
#include "loader/loader.hpp"

namespace bindings {

extern Loader loader;

// Null where the library lacks it.
void* find_function(const Symbol& symbol);
[[noreturn]] void refuse_missing(const Symbol& symbol);

void* address_of_variable(const std::string& symbol);

}  // namespace bindings
