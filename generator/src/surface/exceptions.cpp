// Plans the exceptions of a module whose functions raise.

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "surface/parts.hpp"

namespace bindgen::surface {

namespace {

Raising plan_raising(const View& view) {
  const SurfaceRule& rule = view.rule;
  Raising plan{contains(rule.exception, ".") ? rule.exception : "", rule.message};
  if (rule.detail.empty()) return plan;
  if (!view.api.detail) throw Error(rule.location, "a 'detail' needs 'status_parts'");
  plan.detail = rule.detail;
  plan.detail_keyword = view.context.rules.library.status_parts->detail;
  plan.detail_enum = view.class_name(view.api.detail->type);
  plan.detail_message = rule.detail_message;
  return plan;
}

}  // namespace

void plan_exceptions(View& view) {
  const std::string& describe = view.context.rules.library.describe;
  if (view.model.find_function(describe) != nullptr) view.plan.describe = describe;
  if (!view.raises()) return;
  view.plan.raising = plan_raising(view);
  if (!view.plan.raising->package_class.empty()) return;
  const std::string& base = view.rule.exception;
  const auto add = [&](const Names& names, const std::string& c_name, Exception plan) {
    view.publish(names, c_name, view.rule.location, "exception", "exception_" + plan.name);
    view.plan.exceptions.push_back(std::move(plan));
  };
  add({base}, base, {base, "", 0, "A call failed. `status` is the library's status code."});
  if (view.choices.errors != Choices::Errors::RaiseSubclass) return;
  std::set<int64_t> seen{0};
  const auto statuses =
      std::ranges::find(view.plan.enums, view.plan.status_enum, &Enumeration::name);
  for (const Member& member : statuses->members) {
    if (!seen.insert(member.bits).second) continue;
    const Names names = view.names.exception(member.name);
    add(names, member.name,
        {names[0], base, member.bits,
         member.doc.empty() ? "The status " + member.name + "." : member.doc});
  }
}

}  // namespace bindgen::surface
