// The names that C's declarations have in Python and in Cython.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/model.hpp"
#include "rules/rules.hpp"

namespace bindgen {

std::string python_function_name(const Library& library, const std::string& name);
std::string python_parameter_name(const Library& library, const std::string& name);
// Classes and constants are named in Cython too, so they avoid its keywords as well.
std::string python_class_name(const Library& library, const std::string& name);
std::string python_field_name(const std::string& name);
std::vector<std::string> python_member_names(const Library& library, const Enum& enumeration);
std::string python_identifier(const std::string& name);
std::string cython_identifier(const std::string& name);

// Refuses two C names that become one, so that neither silently hides the other.
class Scope {
 public:
  void add(const std::string& name, const std::string& c_name, const Location& where);

 private:
  std::map<std::string, std::string> c_names_;
};

}  // namespace bindgen
