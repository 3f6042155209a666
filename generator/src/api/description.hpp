// A library's functions and types as flat tables, by which the trace and the fake GPU read a
// call's arguments at run time. bindings/runtime/hook/description.hpp is their other end.
#pragma once

#include "api/api.hpp"

namespace bindgen::api {

// A name is an offset into `Description::names`, as if each of those were ended by a NUL.
struct DescribedType {
  std::string kind;
  size_t name = 0;
  size_t size = 0;
  size_t target = 0;
  size_t first = 0;
  size_t count = 0;
};

// A parameter, a field, an enumerator or a choice.
struct DescribedMember {
  size_t name = 0;
  size_t type = 0;
  int64_t value = 0;
  int counter = -1;
  bool is_read = false;
  bool is_written = false;
  unsigned first_bit = 0;
  unsigned bits = 0;
};

struct DescribedFunction {
  size_t name = 0;
  size_t result = 0;
  size_t first = 0;
  size_t count = 0;
  std::string returns;
  int64_t denial = 0;
  int made = -1;   // The parameter that gives a new resource,
  int ended = -1;  // and the one that names a resource to destroy.
  int log_size = -1;
  int log = -1;
};

struct Description {
  std::vector<std::string> names;
  std::vector<DescribedType> types;
  std::vector<DescribedMember> members;
  std::vector<DescribedFunction> functions;
  size_t status = 0;
  int64_t sentinel = -1;
  int64_t invalid = -1;
  int describe = -1;
};

Description describe(const Context& context, const Api& api);

}  // namespace bindgen::api
