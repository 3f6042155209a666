// Decides a parameter's role from its type, its neighbours and its documentation. A wrong guess
// lets the library overrun memory, so where the evidence is thin the answer is "undecided".
#pragma once

#include "plan/context.hpp"

namespace bindgen {

bool names_a_count(std::string_view name);
bool suggests_many(std::string_view name, std::string_view doc);

// The rule that the shape amounts to.
ParameterRule rule_by_shape(const Context& context, const Function& function, size_t index);

// The count that stands right after, or else right before, a run of pointers. Empty where none.
std::string adjacent_count(const Context& context, const Function& function, size_t index);

}  // namespace bindgen
