// The first stage: headers in, model out. Only this folder knows libclang.
#pragma once

#include <set>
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

struct BoundHeader {
  std::string file;
  std::vector<std::string>
      binds;  // Patterns for the files that it includes, which count as its own.
};

// A macro that gives a struct's fields their first values.
struct Initializer {
  Location rule;
  std::string type;
  std::string macro;
};

struct ParseRequest {
  std::vector<std::string> defines;   // Each as it stands after #define.
  std::vector<std::string> preamble;  // Included first, and not bound.
  std::vector<BoundHeader> headers;   // What these files declare is bound.
  std::vector<std::string> include_folders;
  std::vector<std::string> system_folders;
  std::set<std::string> wanted_types;  // Typedefs of other headers, which the rules name.
  std::vector<Initializer> initializers;
  bool compiles_inline = true;   // An inline function is compiled in, and not looked up.
  std::string target;            // A triple. It decides sizes, and whether `char` has a sign.
  std::string per_thread_macro;  // Where given, it selects each function's per-thread symbol.
  bool by_symbol = false;
  std::vector<HiddenFunctions> hidden_functions;
};

Model parse(const ParseRequest& request);

}  // namespace bindgen
