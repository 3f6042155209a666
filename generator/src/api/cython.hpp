// Plans the Cython interface. Cython derives each capsule's signature string from these
// declarations, so their spelling is part of the binary interface that prebuilt wheels check.
#pragma once

#include "api/context.hpp"

namespace bindgen {

struct CythonType {
  std::string name;
  // The one that it is declared extern from, if any, or "*" for an opaque struct.
  std::string header;
  std::string imported_from;    // The Cython module that declares it, if that is another.
  std::string imported_member;  // The sentinel, where that is this enum's.
  std::string head;
  std::vector<std::string> body;
  std::string target;                         // The type that a typedef names.
  std::map<std::string, std::string> fields;  // Their types, by their C names.
};

struct CythonConstant {
  std::string name;
  std::string value;
  std::string wide_type;  // Where an int cannot hold the value. The literal then has a suffix.
};

struct CythonFunction {
  std::string name;
  std::string declaration;
  std::string pointer_type;
  std::string signature;  // Its C type, with the keyword of each type that has only a tag.
  std::vector<std::string> arguments;
  std::string sentinel;  // Empty where the function cannot fail to load.
  std::string failure;   // A struct, all of whose fields are -1 after a failure to load.
  bool returns_value = true;
};

struct CythonPlan {
  std::vector<std::string> includes;
  std::vector<CythonType> types;
  std::vector<CythonConstant> constants;
  std::vector<CythonFunction> functions;
};

CythonPlan plan_cython(const Context& context, const api::Api& api);

}  // namespace bindgen
