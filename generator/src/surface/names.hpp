// The names that C's declarations have in one Python module: the style's, then the rules'.
#pragma once

#include <map>
#include <string>

#include "surface/surface.hpp"

namespace bindgen::surface {

class Naming {
 public:
  Naming(Context& context, const SurfaceRule& surface, const Style& style)
      : context_(context), surface_(surface), style_(style) {}

  [[nodiscard]] Names function(const std::string& name) const;
  // Of a parameter, or of a field that stands for one.
  [[nodiscard]] Names parameter(const std::string& function, const std::string& name) const;
  [[nodiscard]] Names type(const std::string& name) const;
  [[nodiscard]] std::string field(const std::string& owner, const std::string& name) const;
  // `name` is what is left of the member's once its prefix is dropped.
  [[nodiscard]] Names member(const std::string& owner, const std::string& name) const;
  // None where the module leaves the constant out.
  [[nodiscard]] Names constant(const std::string& name) const;
  [[nodiscard]] Names dtype(const std::string& owner) const;
  [[nodiscard]] Names exception(const std::string& member) const;

 private:
  [[nodiscard]] bool is_snake_case() const;
  [[nodiscard]] std::string without_prefix(const std::string& name) const;
  [[nodiscard]] Names renamed(NameKind kind, const std::string& within,
                              const std::string& name) const;

  Context& context_;
  const SurfaceRule& surface_;
  const Style& style_;
};

// Refuses two C names that become one, so that neither silently hides the other.
class Scope {
 public:
  void add(const std::string& name, const std::string& c_name, const Location& where);
  [[nodiscard]] bool has(const std::string& name) const { return c_names_.contains(name); }

 private:
  std::map<std::string, std::string> c_names_;
};

}  // namespace bindgen::surface
