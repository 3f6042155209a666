// Records as NumPy sees them. NumPy is imported by the first of these that needs it.
#pragma once

#include <string>

#include "records/record.hpp"

namespace bindings {

bool is_ndarray(PyObject* object);
const Ref& dtype_of(Class& info);
Ref make_dtype_attribute(void* info);
// The same layout in the syntax of the buffer protocol, which has no unions.
const std::string& buffer_format(const Class& info);

// Arrays that share the record's memory: of its items, of one field of each, and of the numbers
// at `first`, which lie within the record.
Ref items_as_array(Record& record);
Ref field_as_array(Record& record, const Field& field);
Ref numbers_as_array(Record& record, const Codec& codec, std::byte* first, size_t count);

// The positions among `length` that NumPy takes a mask or a list for.
Ref chosen_positions(size_t length, PyObject* key);

}  // namespace bindings
