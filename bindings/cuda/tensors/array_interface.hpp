// Reads a tensor from its `__cuda_array_interface__`.
#pragma once

#include "cuda/tensors/tensor.hpp"

namespace bindings {

// Empty where there is none. One that has DLPack too may refuse this for any reason.
Ref array_interface(PyObject* object, bool may_fail);
ForeignTensor through_array_interface(PyObject* interface);

// The same from a CuPy array's own attributes, since CuPy takes over a microsecond to make the
// dict. Nothing for any other object, and for a type that only DLPack can name.
std::optional<ForeignTensor> through_cupy(PyObject* object);

}  // namespace bindings
