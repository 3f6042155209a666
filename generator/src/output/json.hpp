// The last stage in C++: writes plain values as the JSON that the templates read.
#pragma once

#include <string>

#include "api/cython.hpp"
#include "api/description.hpp"
#include "api/status.hpp"
#include "surface/surface.hpp"

namespace bindgen {

struct Plan {
  Library library;
  api::Api api;
  api::Description description;
  CythonPlan cython;
  std::vector<surface::Surface> surfaces;
  std::vector<api::Finding> undecided;
  std::vector<Unbound> unbound;
  std::vector<Unbound> passed_over;
  std::map<std::string, std::string> cpp_spellings;
  api::LikelyStatus likely_status;
  std::vector<std::string> rule_files;
  std::vector<Location> unused_rules;
};

std::string to_json_text(const Plan& plan);
std::string to_json_text(const Library& library);

}  // namespace bindgen
