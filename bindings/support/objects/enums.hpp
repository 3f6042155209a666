// Real IntEnum classes, made at their first use, with a quick way from a C value to its member.
#pragma once

#include <vector>

#include "objects/descriptors.hpp"

namespace bindings {

struct EnumClass {
  Ref type;
  std::vector<Ref> by_small_value;
};

// Whether the object is a member of an enum of this package, in whichever module.
bool is_enum_member(PyObject* object);

const EnumClass& enum_class(Enumeration& info);

// Also for a value that the header lacks, which a newer library may return.
Ref enum_member(Enumeration& info, int64_t value);

}  // namespace bindings
