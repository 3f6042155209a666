// The quick way from a C value to the member of its enum, and back.
#pragma once

#include "values/descriptors.hpp"

namespace bindings {

Ref make_enum_attribute(void* info);

// Also for a value that the header lacks, which a newer library may return.
Ref enum_member(const Enumeration& info, int64_t value);
// Whether the object is a member of that C enum, under any of its names.
bool is_member_of(PyObject* object, const Enumeration& info);

}  // namespace bindings
