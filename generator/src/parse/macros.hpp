// Asks the compiler what macros stand for, by parsing small declarations that use them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "parse/clang.hpp"

namespace bindgen {

struct MacroValue {
  std::string expansion;  // The text after all replacements.
  std::string number;     // A decimal literal, where the macro is a number or a cast of one.
  bool is_integer = true;
};

struct MacroProbe {
  std::map<std::string, MacroValue> values;
  std::set<std::string> external_functions;
};

// Tells which macros can be probed without upsetting the declarations after them.
class MacroBodies {
 public:
  explicit MacroBodies(const clang::Unit& unit) : unit_(unit) {}

  void define(CXCursor macro) { macros_[clang::spelling(macro)] = {macro}; }
  // Throws where the macro, with those that it uses, is too long or too deep.
  bool can_probe(const std::string& name);
  [[nodiscard]] bool is_empty(const std::string& name) const {
    return macros_.at(name).tokens == 0;
  }

 private:
  struct Macro {
    CXCursor definition;
    bool is_measured = false;
    bool is_self_contained = true;
    size_t tokens = 0;
    size_t nesting = 0;
  };
  const Macro& measure(Macro& macro, size_t depth);

  const clang::Unit& unit_;
  std::map<std::string, Macro> macros_;
};

// What a variable starts as. Its `number` is empty unless that is one.
MacroValue initial_value(CXCursor variable);

MacroProbe probe_macros(const std::string& includes, const std::vector<std::string>& arguments,
                        const std::vector<std::string>& names);

}  // namespace bindgen
