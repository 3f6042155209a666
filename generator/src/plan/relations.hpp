// Ties a function's parameters to each other: pairs, Python positions and the order of conversion.
#pragma once

#include "plan/plan.hpp"

namespace bindgen {

// A parameter whose role needs something that the others do not offer.
struct Conflict {
  size_t index = 0;
  std::string reason;
};

std::optional<Conflict> relate_parameters(FunctionPlan& function);

}  // namespace bindgen
