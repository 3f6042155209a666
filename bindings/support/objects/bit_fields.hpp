// Reads and writes a field that has only some bits of its bytes.
#pragma once

#include "objects/descriptors.hpp"

namespace bindings {

// `item` is the start of the struct.
Ref read_bit_field(const Field& field, const std::byte* item);
void write_bit_field(const Field& field, std::byte* item, PyObject* value);

}  // namespace bindings
