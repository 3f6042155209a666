// Gives each field of a struct or a union its role.
#pragma once

#include "api/context.hpp"

namespace bindgen::api {

std::vector<Field> plan_fields(Context& context, const Record& record);

}  // namespace bindgen::api
