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
  return *style;
}

void plan_constants(View& view) {
  for (const api::Constant& constant : view.api.constants) {
    const Names names = view.names.constant(constant.declaration.name);
    view.publish(names, constant.declaration.name, constant.declaration.location);
    for (const std::string& name : names) view.plan.constants.push_back({name, constant.value});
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

}  // namespace

std::vector<Surface> plan_surfaces(Context& context, const api::Api& api) {
  std::vector<Surface> surfaces;
  for (const SurfaceRule& rule : context.rules.surfaces) {
    if (std::ranges::count(surfaces, rule.module, &Surface::module) != 0) {
      throw Error(rule.location, "there is already a module '" + rule.module + "'");
    }
    View view(context, api, rule, style_of(context, rule));
    plan_constants(view);
    plan_enums(view);
    plan_classes(view);
    plan_value_tables(view);
    plan_exceptions(view);
    plan_functions(view);
    surfaces.push_back(std::move(view.plan));
  }
  return surfaces;
}

}  // namespace bindgen::surface
