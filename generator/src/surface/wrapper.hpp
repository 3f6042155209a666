// A wrapper in the making. Each parameter's role adds its part, and functions.cpp joins the parts.
#pragma once

#include "surface/view.hpp"

namespace bindgen::surface {

// What one C parameter adds to its wrapper.
struct Part {
  Steps convert;  // In the order in which parameters depend on each other.
  Steps prepare;  // Once all are converted.
  Code pass;      // What C gets.
  Steps write_back;
  Steps keep;
  Steps finish;
  std::vector<Code> results;
  Code condition;  // For the call.
  Code again;
};

struct Wrapper {
  View& view;
  const api::Function& c;
  Function plan;

  // Whether the parameter is a count that the binding supplies: a list's length, or the room for
  // one that the library fills.
  [[nodiscard]] bool is_hidden_count(const api::Parameter& parameter) const;
  // The place among the Python arguments of the first that goes to the parameter.
  [[nodiscard]] size_t position_of(const api::Parameter& parameter) const;
};

// Adds the parameter's arguments and results to the plan. Call it in the order of C's parameters.
Part plan_part(Wrapper& wrapper, const api::Parameter& parameter);

}  // namespace bindgen::surface
