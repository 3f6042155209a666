// Reads the arithmetic that gives an array's length or a buffer's size: "pitch * (rows - 1) + 4".
#pragma once

#include "api/context.hpp"

namespace bindgen::api {

// Both throw Misfit.
Count parse_count(const Context& context, const bindgen::Function& function, std::string_view text);
const bindgen::Parameter& find_parameter(const bindgen::Function& function,
                                         const std::string& name);

}  // namespace bindgen::api
