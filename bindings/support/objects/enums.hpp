// Real IntEnum classes, made at their first use, with a quick way from a C value to its member.
#pragma once

#include <vector>

#include "objects/descriptors.hpp"

namespace bindings {

struct EnumClass {
  Ref type;
  std::vector<Ref> by_small_value;
};

EnumClass make_enum_class(const Enumeration& info);

inline const EnumClass& enum_class(Enumeration& info) {
  return info.made.get([&] { return make_enum_class(info); });
}

// Also for a value that the header lacks, which a newer library may return.
Ref enum_member(Enumeration& info, int64_t value);

}  // namespace bindings
