#include "rules/rule.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace bindgen {

bool Patterns::match(const std::string& name) const {
  return choices.empty() ||
         std::ranges::any_of(choices, [&](const auto& choice) { return matches(choice, name); });
}

bool Patterns::names_exactly(const std::string& name) const {
  return std::ranges::find(choices, name) != choices.end();
}

}  // namespace bindgen
