// Reads and writes the fields of a record.
#pragma once

#include "records/record.hpp"

namespace bindings {

// These two are about one item, whatever the record's length.
Ref read_field(Record& record, std::byte* item, const Field& field);
void write_field(Record& record, std::byte* item, const Field& field, PyObject* value);

// A table for tp_getset, which is never freed.
PyGetSetDef* make_record_accessors(std::span<const Field> fields);

}  // namespace bindings
