// Checks a role against the parameter that it meets, and fills in all that the role needs.
#pragma once

#include "api/context.hpp"

namespace bindgen::api {

// Thrown where a role cannot apply. Whoever chose the role decides whether that is an error.
struct Misfit {
  std::string reason;
};

Parameter plan_parameter(const Context& context, const Api& api, const bindgen::Function& function,
                         size_t index, const ParameterRule& rule);

}  // namespace bindgen::api
