// Plans each function: chooses its parameters' roles, and ties those roles to each other.
#pragma once

#include "api/context.hpp"

namespace bindgen::api {

void plan_functions(Context& context, Api& api);

}  // namespace bindgen::api
