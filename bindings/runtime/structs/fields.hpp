// Reads and writes a field of one item of a struct, as its descriptor says.
#pragma once

#include "structs/struct.hpp"

namespace bindings {

Ref read_field(Struct& self, std::byte* item, const Field& field);
// The value is converted in full before the struct changes, so a failure leaves it as it was.
void write_field(Struct& self, std::byte* item, const Field& field, PyObject* value);
// The list that assigning `value` would give the field.
Ref to_list(const Field& field, PyObject* value);

}  // namespace bindings
