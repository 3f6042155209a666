// For how long a function uses the memory that it is given.
#pragma once

#include "api/api.hpp"

namespace bindgen::api {

// Call it once it is known what the function's handles keep.
void plan_memory(Context& context, Function& function);

}  // namespace bindgen::api
