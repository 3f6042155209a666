// Converts between Python's numbers and the elements of tensors.
#pragma once

#include "cuda/tensors/tensor.hpp"

namespace bindings {

struct NumberType {
  Element element;
  bool has_sign = true;   // A plain char may be either.
  std::string_view name;  // For messages, where C++ has one.
};

bool is_complex(PyObject* value);

// Each is about one lane of the element.
void pack_number(PyObject* value, const NumberType& type, std::byte* target);
Ref unpack_number(const Element& element, const std::byte* source);

}  // namespace bindings
