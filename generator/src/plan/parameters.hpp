// Checks a role against the parameter that it meets, and fills in all that the role needs.
#pragma once

#include "plan/context.hpp"

namespace bindgen {

// Thrown where a role cannot apply. Whoever chose the role decides whether that is an error.
struct Misfit {
  std::string reason;
};

ParameterPlan plan_parameter(const Context& context, const Plan& plan, const Function& function,
                             size_t index, const ParameterRule& rule);

}  // namespace bindgen
