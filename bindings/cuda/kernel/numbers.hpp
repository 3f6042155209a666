// Converts a Python number to the arithmetic type of a kernel's parameter.
#pragma once

#include "parameters.hpp"

namespace bindings::kernel {

bool is_complex(PyObject* value);

// Writes one lane of the parameter's element.
void pack_number(PyObject* value, const Parameter& parameter, std::byte* target);

}  // namespace bindings::kernel
