#include "surface/surface.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "surface/parts.hpp"

namespace bindgen::surface {
namespace {

const Style& style_of(Context& context, const SurfaceRule& rule) {
  const std::vector<Style>& styles = context.rules.styles;
  const Style* style =
      context.last_match(styles, [&](const Style& each) { return each.name == rule.style; });
  if (style == nullptr) {
    Names known(styles.size());
    std::ranges::transform(styles, known.begin(), &Style::name);
    throw Error(rule.location,
                "there is no style '" + rule.style + "'" + suggestion(rule.style, known));
  }
  const bool raises = style->choices.errors != Choices::Errors::Status;
  if (raises == rule.exception.empty()) {
    throw Error(rule.location, "the style '" + rule.style + "' " +
                                   (raises ? "needs an" : "raises nothing, so it takes no") +
                                   " 'exception'");
  }
  if (!raises && context.rules.library.successes.size() > 1)
    throw Error(rule.location, "only a style that raises can have several successes");
  return *style;
}

void plan_constants(View& view) {
  for (const api::Constant& constant : view.api.constants) {
    const Names names = view.names.constant(constant.declaration.name);
    view.publish(names, constant.declaration.name, constant.declaration.location);
    for (const std::string& name : names) view.plan.constants.push_back({name, constant.value});
  }
  for (const bindgen::Variable& variable : view.model.variables) {
    for (const std::string& name : view.names.constant(variable.name)) {
      view.reserve(name, variable);
      view.plan.variables.push_back({name, variable.symbol, view.codec(variable.type)});
    }
  }
}

void plan_value_tables(View& view) {
  for (const api::ValueTable& table : view.api.value_tables) {
    ValueTable plan{table.enumeration.name, view.class_name(table.enumeration)};
    for (const api::Value& value : table.values)
      plan.values.push_back({value, view.codec(value.type)});
    view.plan.value_tables.push_back(std::move(plan));
  }
}

Surface plan_surface(Context& context, const api::Api& api, const SurfaceRule& rule) {
  View view(context, api, rule, style_of(context, rule));
  view.plan.uses_driver = view.plan.checks_arguments = view.checks();
  plan_constants(view);
  plan_enums(view);
  plan_classes(view);
  plan_value_tables(view);
  view.plan.shared_names = view.plan.exports;
  plan_exceptions(view);
  plan_functions(view);
  return std::move(view.plan);
}

// Most of a guest's wrappers take the steps of its host's, and are then the same code.
void add_guest(Surface& host, Surface guest, const SurfaceRule& rule) {
  if (guest.shared_names != host.shared_names) {
    throw Error(rule.location, "'shares_types' needs the names and classes of " + host.module);
  }
  host.uses_driver |= guest.uses_driver;
  for (Function& function : guest.functions) {
    const auto twin = std::ranges::find(host.functions, function.name, &Function::name);
    function.details.clear();
    if (twin == host.functions.end() || twin->steps != function.steps) continue;
    function.wrapper = twin->wrapper;
    function.steps.clear();
  }
  guest.enums.clear();
  guest.classes.clear();
  host.guests.push_back(std::move(guest));
}

}  // namespace

std::vector<Surface> plan_surfaces(Context& context, const api::Api& api) {
  std::vector<Surface> surfaces;
  std::set<std::string> modules;
  for (const SurfaceRule& rule : context.rules.surfaces) {
    if (!modules.insert(rule.module).second) {
      throw Error(rule.location, "there is already a module '" + rule.module + "'");
    }
    Surface surface = plan_surface(context, api, rule);
    if (rule.shares_types) {
      add_guest(surfaces.front(), std::move(surface), rule);
    } else {
      surfaces.push_back(std::move(surface));
    }
  }
  return surfaces;
}

}  // namespace bindgen::surface
