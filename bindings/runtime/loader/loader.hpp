// The module `cuda.bindings._internal.<library>`: finds the library at the first call, and looks
// each function up under the exact symbol that the header expands to.
#pragma once

#include <span>

#include "python/python.hpp"

namespace bindings {

struct Symbol {
  const char* name;
  const char* per_thread_name;  // These two may be null.
  const char* fallback_name;
  bool is_linked = false;  // The function is part of this module, at these addresses.
  void* linked = nullptr;
  void* linked_per_thread = nullptr;
};

struct LibraryInfo {
  const char* module;
  const char* title;
  const char* soname;
  const char*
      finder;  // Its name in cuda-pathfinder. Where that is empty, only the system is asked.
  const char* companion;  // A pattern for the files beside it that it opens by name, if any.
  const char* install;    // What to install when it is missing.
  const char* toolkit;
  const char* version_function;  // It may be null.
  std::span<const Symbol> symbols;
};

// Generated code defines it.
extern const LibraryInfo kLibrary;

PyObject* create_loader_module();

}  // namespace bindings
