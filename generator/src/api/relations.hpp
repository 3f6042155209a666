// Ties a function's parameters to each other: pairs, and the order of conversion.
#pragma once

#include "api/api.hpp"

namespace bindgen::api {

// A parameter whose role needs something that the others do not offer.
struct Conflict {
  size_t index = 0;
  std::string reason;
};

std::optional<Conflict> relate_parameters(Function& function);

}  // namespace bindgen::api
