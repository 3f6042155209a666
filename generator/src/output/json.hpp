// The last stage in C++: writes plain values as the JSON that the templates read.
#pragma once

#include <string>

#include "plan/plan.hpp"

namespace bindgen {

std::string to_json_text(const Plan& plan);
std::string to_json_text(const Library& library);

}  // namespace bindgen
