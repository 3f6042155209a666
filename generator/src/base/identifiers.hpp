// A C name as Python and Cython can write it: a keyword gains an underscore.
#pragma once

#include <string>

namespace bindgen {

std::string python_identifier(const std::string& name);
std::string cython_identifier(const std::string& name);

}  // namespace bindgen
