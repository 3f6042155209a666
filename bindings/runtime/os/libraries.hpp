// Opens shared libraries, in the way that programs know from cuda-pathfinder.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace bindings::os {

struct LoadError : std::runtime_error {
  using runtime_error::runtime_error;
};

// Null unless the process has the library already.
void* find_loaded(const std::string& soname);
// `name` is a path, or a soname for the system to search: on Windows, in its own folder alone. The
// libraries that it needs are taken from `folders`, where those have them.
void* open_library(const std::string& name, const std::vector<std::string>& folders);
// A library that opens another by its bare name finds none in a wheel that has no RPATH. So those
// beside it that match the pattern are loaded first.
void open_companions(void* library, const std::string& pattern);

// Null where there is none.
void* find_symbol(void* library, const char* name);
std::string path_of(void* library);
// The name that a library gives itself, if that is of another major version than `soname`.
std::string other_major(void* library, const std::string& soname);

}  // namespace bindings::os
