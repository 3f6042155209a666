// What handles keep from earlier calls: arguments that the library goes on using, and notes.
#pragma once

#include "api/context.hpp"

namespace bindgen::api {

// Call it once all functions have their roles.
void plan_keeping(Context& context, Api& api);

}  // namespace bindgen::api
