// What a callback gets and returns, from its type.
#pragma once

#include "api/context.hpp"

namespace bindgen::api {

// Throws a Misfit for a type that can be no callback.
Callback describe_callback(const Context& context, const Type& type, bool has_user_data = true);

}  // namespace bindgen::api
