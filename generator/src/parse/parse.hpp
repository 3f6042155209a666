// The first stage: headers in, model out. Only this folder knows libclang.
#pragma once

#include <string>
#include <vector>

#include "model/model.hpp"

namespace bindgen {

struct ParseRequest {
  std::vector<std::string> preamble;  // Included first, and not bound.
  std::vector<std::string> headers;   // What these files declare is bound.
  std::vector<std::string> include_folders;
  std::string libc_folder;       // Its typedefs, such as size_t, count as plain numbers.
  std::string per_thread_macro;  // Where given, it selects each function's per-thread symbol.
};

Model parse(const ParseRequest& request);

}  // namespace bindgen
