// Plans the tables that give the type of the value which goes with each attribute or option.
#pragma once

#include "plan/context.hpp"

namespace bindgen {

std::vector<ValueTablePlan> plan_value_tables(Context& context);

}  // namespace bindgen
