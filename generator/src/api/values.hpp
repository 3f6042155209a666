// Plans the tables that give the type of the value which goes with each attribute or option.
#pragma once

#include "api/context.hpp"

namespace bindgen::api {

// A [[value]] rule names an enum by its typedef, less the prefix in a library that raises.
std::string name_in_rules(const Context& context, const Type& enumeration);

std::vector<ValueTable> plan_value_tables(Context& context);

}  // namespace bindgen::api
