// Plans the exceptions of a module whose functions raise.

#include <algorithm>
#include <set>

#include "surface/parts.hpp"

namespace bindgen::surface {

void plan_exceptions(View& view) {
  if (!view.raises()) return;
  const std::string& base = view.rule.exception;
  const auto add = [&](const Names& names, const std::string& c_name, Exception plan) {
    view.publish(names, c_name, view.rule.location, "exception", "exception_" + plan.name);
    view.plan.exceptions.push_back(std::move(plan));
  };
  add({base}, base, {base, "", 0, "A call failed. `status` is the library's status code."});
  view.plan.describe = view.context.rules.library.describe;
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
