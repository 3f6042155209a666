// Reads another library's stream.
#pragma once

#include <optional>

#include "python/python.hpp"

namespace bindings {

// The handle of an object with __cuda_stream__, or of a torch or CuPy stream. Nothing for others.
std::optional<uintptr_t> find_stream(PyObject* object);

}  // namespace bindings
