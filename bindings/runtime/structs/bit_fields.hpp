// Reads and writes a field that has only some bits of its bytes.
#pragma once

#include "structs/layout.hpp"

namespace bindings {

// `item` is the start of the struct.
uint64_t load_bit_field(const Field& field, const std::byte* item);
Ref read_bit_field(const Field& field, const std::byte* item);
void write_bit_field(const Field& field, std::byte* item, PyObject* value);

}  // namespace bindings
