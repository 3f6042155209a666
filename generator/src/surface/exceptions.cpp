// Plans the exceptions of a module whose functions raise.

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "surface/parts.hpp"

namespace bindgen::surface {

namespace {

int64_t status_named(const View& view, const std::string& name) {
  const std::optional<int64_t> value = name.empty() ? 0 : view.context.find_integer(name);
  if (!value) throw Error(view.context.rules.library.location, "there is no status '" + name + "'");
  return *value;
}

Raising plan_raising(const View& view) {
  const SurfaceRule& rule = view.rule;
  const Library& library = view.context.rules.library;
  Raising plan{"exceptions_" + replace_all(rule.module, ".", "_"), rule.message,
               status_named(view, library.no_library), status_named(view, library.no_function)};
  if (view.checks() && rule.message.empty() && !contains(rule.exception, "."))
    plan.message = "{function} failed with {name} ({status}): {text}";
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
  const std::string& base = view.rule.exception;
  const auto add = [&](const Names& names, const std::string& c_name, Exception plan) {
    view.publish(
        names, c_name, view.rule.location, "exception",
        view.plan.raising->table + "[" + std::to_string(view.plan.exceptions.size()) + "]");
    view.plan.exceptions.push_back(std::move(plan));
  };
  if (!contains(base, ".")) {
    add({base}, base, {base, "", 0, "A call failed. `status` is the library's status code."});
  } else if (view.rule.message.empty() && view.rule.detail.empty()) {
    view.plan.exceptions.push_back({base});
  } else {
    throw Error(view.rule.location, "'" + base + "' has its own 'message', and no 'detail'");
  }
  if (view.choices.errors != Choices::Errors::RaiseSubclass) return;
  std::set<int64_t> seen(view.api.successes.begin(), view.api.successes.end());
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
