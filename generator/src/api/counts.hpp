// Reads the arithmetic that gives an array's length or a buffer's size: "pitch * (rows - 1) + 4".
#pragma once

#include "api/context.hpp"

namespace bindgen::api {

// Both throw Misfit.
Count parse_count(const Context& context, const bindgen::Function& function, std::string_view text);
const bindgen::Parameter& find_parameter(const bindgen::Function& function,
                                         const std::string& name);

// The same over other operands. It is given each word that is no integer or macro.
using Operand = std::function<void(const std::string& word)>;
Count parse_arithmetic(const Context& context, std::string_view text, const Operand& check,
                       const std::vector<std::string>& own_names = {});

Type type_of_field(const Context& context, const Type& owner, const std::string& name);

}  // namespace bindgen::api
