// Finds the rules that met nothing in the headers.
#pragma once

#include "api/context.hpp"

namespace bindgen {

// Throws for the first one that had to match.
std::vector<Location> find_unused_rules(const Context& context);

}  // namespace bindgen
