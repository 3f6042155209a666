// The rules that the report suggests for undecided parameters. Each is valid as it is printed.
#pragma once

#include "api/api.hpp"

namespace bindgen::api {

// For one parameter. It keeps the raw address, and names the other roles that would fit.
std::string suggest_rule(const Context& context, const Api& api, const bindgen::Function& function,
                         size_t index);

// Where many undecided parameters have one type, their findings get one rule for all.
void merge_suggestions(Context& context, const Api& api);

}  // namespace bindgen::api
