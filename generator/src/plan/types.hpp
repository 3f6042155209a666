// Plans the enums, classes and constants of a library.
#pragma once

#include "plan/context.hpp"

namespace bindgen {

void plan_types(Context& context, Plan& plan);

}  // namespace bindgen
