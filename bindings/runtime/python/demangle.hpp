// Reads C++ symbols. Those of device code have the same form on every system.
#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <string>

namespace bindings {

// The symbol as its source spells it. Empty for a C symbol.
inline std::string demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return "";  // Or a function named `f` would be a float.
  char* text = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
  std::string spelled = text != nullptr ? text : "";
  std::free(text);
  return spelled;
}

}  // namespace bindings
