// Plans tensors and scalars: the type of their numbers, how many there are, and where they lie.
#pragma once

#include "api/context.hpp"

namespace bindgen::api {

std::vector<ElementTable> plan_element_tables(Context& context);

// It also fills in the parameter's extent and direction. Throws a Misfit.
shape::Operand plan_operand(const Context& context, const Api& api,
                            const bindgen::Function& function, const ParameterRule& rule,
                            Parameter& plan);

}  // namespace bindgen::api
