// The line of Python that a thread is at, read without the GIL. Taking that within a library's
// call could deadlock with a lock that the caller holds.
#pragma once

#include <string>

namespace bindings {

struct CallSite {
  std::string file;  // Empty on a thread that runs no Python.
  int line = 0;
  bool is_in_package = false;  // This package's own Python code makes the call.
};

// The innermost line of the program itself, or else of a package that it has installed.
CallSite call_site();

}  // namespace bindings
