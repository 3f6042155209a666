// Makes real IntEnum classes, ten times as fast as Python's enum module does.
#pragma once

#include <span>
#include <vector>

#include "python/python.hpp"

namespace bindings {

struct Member {
  const char* name;
  int64_t value;
  const char* doc;
};

struct EnumDefinition {
  const char* name;  // With its module.
  bool is_signed;
  bool shows_name;  // In str() and format().
  std::span<const Member> members;
  const char* doc;
};

// Gives the class, and adds the object of each member to `members`.
Ref make_enum_class(const EnumDefinition& definition, std::vector<Ref>& members);

// Whether the object is a member of such a class, in whichever module.
bool is_enum_member(PyObject* object);

}  // namespace bindings
