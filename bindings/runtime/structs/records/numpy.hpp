// Records as NumPy sees them. NumPy is imported by the first of these that needs it.
#pragma once

#include <string>

#include "structs/struct.hpp"

namespace bindings {

bool is_ndarray(PyObject* object);
const Ref& dtype_of(const Class& info);
Ref make_dtype_attribute(void* info);
// The same layout in the syntax of the buffer protocol, which has no unions.
const std::string& buffer_format(const Class& info);

// Arrays that share the struct's memory: of its items, of one field of each, and a Show of numbers.
Ref items_as_array(Struct& self);
Ref field_as_array(Struct& self, const Field& field);
Ref show_numbers(const Codec& codec, const Run& run);
// array[key] = value, but for a value that does not fit, which raises and changes nothing.
void assign_to_array(const Ref& array, PyObject* key, PyObject* value);

// The positions among `length` that NumPy takes a mask or a list for.
Ref chosen_positions(size_t length, PyObject* key);

}  // namespace bindings
