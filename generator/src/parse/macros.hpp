// Asks the compiler what macros stand for, by parsing small declarations that use them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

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

// Whether a macro with this body can be probed without upsetting the declarations after it.
bool is_self_contained(const std::vector<std::string>& tokens);

MacroProbe probe_macros(const std::string& includes, const std::vector<std::string>& arguments,
                        const std::vector<std::string>& names);

}  // namespace bindgen
