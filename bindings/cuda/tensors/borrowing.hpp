// Lends a tensor to one call, if it suits what the call does with it.
#pragma once

#include "cuda/tensors/tensor.hpp"

namespace bindings {

TensorRequest request_for(MemoryUse use, const Borrower& borrower);

// Without `has_sign`, integers of either sign will do.
void require_element(const ForeignTensor& tensor, const Element& wanted, bool has_sign);
void require_alignment(const Memory& memory, const Element& element);

Memory borrow(PyObject* object, ForeignTensor& tensor, MemoryUse use, Borrower& borrower);

}  // namespace bindings
