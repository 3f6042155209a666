// A Python module over a library. Its classes are made when they are first asked for, so importing
// costs next to nothing.
#pragma once

#include <span>

#include "calls/earlier_form.hpp"
#include "core/signature.hpp"
#include "objects/descriptors.hpp"

namespace bindings {

class Arguments;
struct Exception;

struct Function {
  const char* name;
  Ref (*wrapper)(Arguments&);  // An empty result means that Python's error is set.
  Signature signature;
  const char* doc;
  const EarlierForm* earlier = nullptr;
};

struct Constant {
  const char* name;
  const char* literal;
};

struct Attribute {
  const char* name;
  Ref (*make)(void* descriptor);
  void* descriptor;
  const char* needs = nullptr;  // A package that the bindings do not require.
};

Ref make_class_attribute(void* info);
Ref make_enum_attribute(void* info);

struct ModuleInfo {
  const char* name;
  const char* doc;
  Enumeration* status;
  std::span<Exception* const> exceptions;  // The base of the others comes first.
  const char* (*describe)(int status);     // The library's own text, if it has one.
  std::span<const Attribute> attributes;
  std::span<const Constant> constants;
  std::span<const char* const> base_modules;  // Those that hold a base of one of its classes.
};

// Generated code defines it, once in each extension module.
extern const ModuleInfo kModule;

PyObject* create_module(std::span<const Function> functions, std::span<const FastFunction> entries);

// The body of sizeof().
Ref size_of(PyObject* type);

}  // namespace bindings
