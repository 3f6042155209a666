// The names that C's declarations have in Python and in Cython.
#pragma once

#include <string>
#include <vector>

#include "model/model.hpp"
#include "rules/rules.hpp"

namespace bindgen {

std::string python_function_name(const Library& library, const std::string& name);
std::string python_parameter_name(const Library& library, const std::string& name);
std::string python_class_name(const Library& library, const std::string& name);
std::vector<std::string> python_member_names(const Library& library, const Enum& enumeration);
std::string python_identifier(const std::string& name);
std::string cython_identifier(const std::string& name);

}  // namespace bindgen
