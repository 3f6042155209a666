// Reads the arithmetic that gives an array's length or a buffer's size: "pitch * (rows - 1) + 4".
#pragma once

#include "plan/context.hpp"

namespace bindgen {

// Both throw Misfit.
std::vector<Term> parse_count(const Context& context, const Function& function,
                              std::string_view text);
const Parameter& find_parameter(const Function& function, const std::string& name);

}  // namespace bindgen
