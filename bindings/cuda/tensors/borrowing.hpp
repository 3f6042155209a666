// Lends a tensor to one call, if it suits what the call does with it.
#pragma once

#include "cuda/tensors/tensor.hpp"

namespace bindings {

TensorRequest request_for(MemoryUse use, const Borrower& borrower);

Memory borrow(PyObject* object, ForeignTensor& tensor, MemoryUse use, Borrower& borrower);

}  // namespace bindings
