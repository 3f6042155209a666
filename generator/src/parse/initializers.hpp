// Reads the values that a macro such as `{1, sizeof(T)}` gives the fields of a struct.
#pragma once

#include "parse/parse.hpp"

namespace bindgen {

// `includes` and `arguments` are those with which the model was parsed.
void read_initializer(const Initializer& initializer, const std::string& includes,
                      const std::vector<std::string>& arguments, Model& model);

}  // namespace bindgen
