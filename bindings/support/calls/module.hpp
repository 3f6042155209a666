// The module `cuda.bindings.<library>`. Its classes are made when they are first asked for, so
// importing costs next to nothing.
#pragma once

#include <span>

#include "core/signature.hpp"
#include "objects/descriptors.hpp"

namespace bindings {

class Arguments;

struct Function {
  const char* name;
  Ref (*wrapper)(Arguments&);
  Signature signature;
  const char* doc;
};

struct Constant {
  const char* name;
  const char* literal;
};

struct ModuleInfo {
  const char* name;
  const char* doc;
  Enumeration* status;
  const char* exception;  // Null where functions return their status.
  std::span<Class* const> classes;
  std::span<Enumeration* const> enums;
  std::span<const Constant> constants;
};

// Generated code defines it.
extern const ModuleInfo kModule;

using EntryPoint = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*);

PyObject* create_module(std::span<const Function> functions, std::span<const EntryPoint> entries);

// The class that a failed call raises, in a module that has one.
PyObject* exception_class();

}  // namespace bindings
