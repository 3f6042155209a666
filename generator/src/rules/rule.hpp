// What all kinds of rule share: a place, patterns, and a record of whether the rule was used.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace bindgen {

// Shell patterns, any of which may match. None matches every name.
struct Patterns {
  std::vector<std::string> choices;

  [[nodiscard]] bool match(const std::string& name) const;
  [[nodiscard]] bool names_exactly(const std::string& name) const;
  [[nodiscard]] bool is_given() const { return !choices.empty(); }
};

struct Rule {
  Location location;
  // A library's own rules serve many releases. Rules added to them are for the toolkit at hand,
  // where a name that matches nothing is a mistake.
  bool must_match = false;
};

class RuleUse {
 public:
  // The last rule that fits. All that fit count as used.
  template <typename Kind, typename Fits>
  const Kind* last_match(const std::vector<Kind>& candidates, Fits fits) {
    const Kind* found = nullptr;
    for (const Kind& rule : candidates) {
      if (fits(rule)) note(*(found = &rule));
    }
    return found;
  }
  void note(const Rule& rule) { used_.insert(&rule); }
  [[nodiscard]] bool was_used(const Rule& rule) const { return used_.contains(&rule); }

 private:
  std::set<const Rule*> used_;
};

}  // namespace bindgen
