// The tables that describe an extension module, and the Python modules in it.
#pragma once

#include <span>

#include "calls/earlier_form.hpp"
#include "calls/exceptions.hpp"
#include "calls/log.hpp"
#include "python/helpers.hpp"
#include "python/lazy.hpp"
#include "roles/checks.hpp"

namespace bindings {

class Arguments;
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

struct Attribute {
  const char* name;
  Ref (*make)(void* descriptor);
  void* descriptor;
};

// One Python module. Those of one extension module have the same classes, enums and constants.
struct Surface {
  const char* name;
  const char* doc;
  Errors* errors;  // Null where it returns the status.
  Checks checks;
  std::span<const Function> functions;
  std::span<const FastFunction> entries;
  std::span<const Attribute> attributes;  // Its own.
  Lazy<PyMethodDef*> methods{};
  LibraryLog* log = nullptr;  // For the errors that it raises.
};

struct Constant {
  const char* name;
  const char* literal;
};

// A constant that only the library has, so it is read at its first use.
struct Variable {
  const char* name;
  const char* finder;  // The loader's function that gives a symbol's address.
  const char* symbol;
  Codec codec;
};

struct ModuleInfo {
  std::span<Surface* const> surfaces;  // The first is the extension module itself.
  int (*connect)();                    // To the loaders that it needs.
  Enumeration* status;
  const char* (*describe)(int status);  // The library's own text, if it has one.
  std::span<const Attribute> attributes;
  std::span<const Attribute> dtypes;  // They need NumPy, so they are made at their first use.
  std::span<Class* const> borrowed;   // Another module's classes, which are no attributes here.
  std::span<const Constant> constants;
  std::span<const Variable> variables;
  std::span<const char* const> imports;
  bool needs_gpu;
  int success;

  // From the library's status to the one that wrappers see, and back.
  [[nodiscard]] int swap_success(int status) const {
    return status == success ? 0 : status == 0 ? success : status;
  }
};

// Generated code defines it, once in each extension module.
extern const ModuleInfo kModule;

PyObject* create_module();

// The body of sizeof().
Ref size_of(PyObject* type);

}  // namespace bindings
