// Opens the files of shared libraries, in the way that programs know from cuda-pathfinder.
#pragma once

#include <dlfcn.h>

#include "core/python.hpp"

namespace bindings {

// Extensions that were linked with no library count on its symbols being global.
inline constexpr int kOpenFlags = RTLD_NOW | RTLD_GLOBAL;

// A Python function from a path or a soname to a handle. It raises OSError.
Ref make_opener();

// A library that opens another by its bare name finds none in a wheel that has no RPATH. So those
// beside it that match the pattern are loaded first.
void open_companion(void* library, const char* pattern);

}  // namespace bindings
