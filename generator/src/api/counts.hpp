// Reads the arithmetic that gives an array's length or a buffer's size: "pitch * (rows - 1) + 4".
#pragma once

#include "api/context.hpp"

namespace bindgen::api {

// Both throw Misfit.
Count parse_count(const Context& context, const bindgen::Function& function, std::string_view text);
const bindgen::Parameter& find_parameter(const bindgen::Function& function,
                                         const std::string& name);

// The same over other operands. It is given each word that is no integer or macro.
using WordCheck = std::function<void(const std::string& word)>;
Count parse_arithmetic(const Context& context, std::string_view text, const WordCheck& check,
                       const std::vector<std::string>& own_names = {});

// A count that may also compare, choose, and ask the library. `$name` and `$lower` stand for the
// name of the parameter that it is about, and `$function` for its function's.
struct Formula {
  Count terms;
  std::string text;
  Type type;  // Where it is one parameter or one answer.
};
// The first of the choices that fits the function. Throws the Misfit of the last where none does.
Formula parse_formula(const Context& context, const bindgen::Function& function,
                      const Patterns& choices, const std::string& subject = "");

Type type_of_field(const Context& context, const Type& owner, const std::string& name);

}  // namespace bindgen::api
