// Decides a parameter's role from its type, its neighbours and its documentation. A wrong guess
// lets the library overrun memory, so where the evidence is thin the answer is "undecided".
#pragma once

#include "api/context.hpp"

namespace bindgen::api {

bool names_a_count(const Wording& wording, const std::string& name);
bool suggests_many(const Wording& wording, std::string_view name, std::string_view doc);

struct Guess {
  ParameterRule rule;    // The one that the shape amounts to.
  std::string evidence;  // Given where the role lets the library write, or takes a count.
};

Guess guess_role(const Context& context, const bindgen::Function& function, size_t index);

// The count that stands right after, or else right before, a run of pointers. Empty where none.
std::string adjacent_count(const Context& context, const bindgen::Function& function, size_t index);
// The same for a pointer to a count that stands right before the run.
std::string count_pointer_before(const Context& context, const bindgen::Function& function,
                                 size_t index);

}  // namespace bindgen::api
