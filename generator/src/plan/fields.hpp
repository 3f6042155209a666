// Plans the fields of a struct or a union.
#pragma once

#include "plan/context.hpp"

namespace bindgen {

std::vector<FieldPlan> plan_fields(Context& context, const Record& record);

// What a new instance holds other than zero.
std::vector<InitialValue> plan_initial_values(Context& context, const Record& record);

}  // namespace bindgen
