// The tables that describe an extension module, and the Python modules in it.
#pragma once

#include <span>

#include "calls/earlier_form.hpp"
#include "core/helpers.hpp"
#include "core/signature.hpp"
#include "objects/descriptors.hpp"

namespace bindings {

class Arguments;
struct Exception;
struct Surface;

using Wrapper = Ref (*)(Arguments&);  // An empty result means that Python's error is set.

struct Function {
  const char* name;
  Wrapper wrapper;
  Surface* surface;
  Signature signature;
  const char* doc;
  const EarlierForm* earlier = nullptr;
};

// One Python module. Those of one extension module have the same classes, enums and constants.
struct Surface {
  const char* name;
  const char* doc;
  bool raises;
  bool checks;             // The classes of its arguments. It also takes streams and tensors.
  const char* error_path;  // A class of the package that it raises, in place of generated ones.
  std::span<const Function> functions;
  std::span<const FastFunction> entries;
  PyObject* error = nullptr;
  Lazy<PyMethodDef*> methods{};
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

// The second code of a status that has two.
struct Detail {
  const char* attribute = nullptr;
  const char* keywords = "self\0status";
  Enumeration* values = nullptr;
  const char* message = nullptr;
};

struct ModuleInfo {
  std::span<Surface* const> surfaces;  // The first is the extension module itself.
  int (*connect)();                    // To the library's loader.
  Enumeration* status;
  std::span<Exception* const> exceptions;  // The base of the others comes first.
  const char* (*describe)(int status);     // The library's own text, if it has one.
  const char* message;                     // With {name}, {status} and {text}, or null.
  Detail detail;
  std::span<const Attribute> attributes;
  std::span<const Constant> constants;
  std::span<const char* const> imports;
};

// Generated code defines it, once in each extension module.
extern const ModuleInfo kModule;

PyObject* create_module();

// The body of sizeof().
Ref size_of(PyObject* type);

}  // namespace bindings
