// The module `_internal._thunks`, which is loaded only for a trace or a fake GPU.
#pragma once

#include "hook/call.hpp"

namespace bindings::hook {

// What knows more of a library's calls than their types tell.
struct Observer {
  int (*connect)();
  // These run on the calling thread, with or without the GIL. `mark` is what `before` gave.
  uint64_t (*before)();
  void (*after)(Call& call, uint64_t mark, bool synchronizes);
  // Adds a line to this thread's log, as the library would.
  void (*log)(std::string_view line);
};

struct Package {
  std::span<Library* const> libraries;
  const Observer* observer;  // Of the libraries that use the driver. It may be null.
};

// Generated code defines it.
extern const Package kPackage;

PyObject* create_module();

}  // namespace bindings::hook
