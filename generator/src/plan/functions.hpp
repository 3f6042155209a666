// Plans each function: chooses its parameters' roles, and ties those roles to each other.
#pragma once

#include "plan/context.hpp"

namespace bindgen {

void plan_functions(Context& context, Plan& plan);

}  // namespace bindgen
