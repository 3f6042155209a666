// The first stage: headers in, model out. Only this folder knows libclang.
#pragma once

#include <string>
#include <vector>

#include "model/model.hpp"

namespace bindgen {

// Functions that the plain headers do not declare, and the source around the headers that does.
struct HiddenFunctions {
  Location rule;
  std::vector<std::string> names;  // Patterns.
  std::string before;
  std::string after;
};

struct ParseRequest {
  std::vector<std::string> preamble;  // Included first, and not bound.
  std::vector<std::string> headers;   // What these files declare is bound.
  std::vector<std::string> include_folders;
  std::string libc_folder;       // Its typedefs, such as size_t, count as plain numbers.
  std::string target;            // A triple. It decides sizes, and whether `char` has a sign.
  std::string per_thread_macro;  // Where given, it selects each function's per-thread symbol.
  bool by_symbol = false;
  std::vector<HiddenFunctions> hidden_functions;
};

Model parse(const ParseRequest& request);

}  // namespace bindgen
