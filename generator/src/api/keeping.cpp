#include "api/keeping.hpp"

#include <algorithm>

#include "api/counts.hpp"
#include "api/parameters.hpp"

namespace bindgen::api {
namespace {

std::string kind_of_handle(const Context& context, const Type& type) {
  const bool is_behind = type.is(Type::Kind::Pointer) && context.category(type) != Category::Cell;
  return context.referent(is_behind ? type.target() : type);
}

void plan_notes(Context& context, Function& function) {
  for (const NoteRule& rule : context.rules.notes) {
    const auto owner = std::ranges::find_if(function.parameters, [&](const Parameter& each) {
      return rule.owner.match(each.name) && (each.is_plain() || each.is_result());
    });
    if (!rule.function.match(function.name) || owner == function.parameters.end()) continue;
    context.note(rule);
    try {
      const Formula value = parse_formula(context, *function.declaration, {{rule.value}});
      for (const Term& term : value.terms) {
        if (term.kind == Term::Kind::Parameter && !function.parameter(term.text).is_plain())
          throw Misfit{"'" + term.text + "' is not an argument"};
      }
      if (context.model.find_function(rule.until) == nullptr)
        throw Misfit{"there is no function '" + rule.until + "'"};
      function.notes.push_back({rule.name, owner->name, rule.until, value.terms});
    } catch (const Misfit& misfit) {
      throw Error(rule.location, "the note does not fit " + function.name + ": " + misfit.reason);
    }
  }
}

struct Keeper {
  std::string handle;
  bool refreshes = false;
  bool lends = false;
};

}  // namespace

// Whatever a handle keeps is released by one function. Others that take the handle may use it.
void plan_keeping(Context& context, Api& api) {
  std::map<std::string, Keeper> keepers;
  for (Function& function : api.functions) {
    const auto keeper_for = [&](const std::string& until, const std::string& owner) -> Keeper& {
      const Keeper fresh{kind_of_handle(context, function.parameter(owner).type)};
      return keepers.try_emplace(until, fresh).first->second;
    };
    plan_notes(context, function);
    for (const Note& note : function.notes) keeper_for(note.until, note.owner);
    for (const Parameter& each : function.parameters) {
      if (!each.lifetime || each.lifetime->until.empty()) continue;
      Keeper& keeper = keeper_for(each.lifetime->until, each.lifetime->owner);
      keeper.refreshes |= each.is<shape::Typed>(Direction::InOut);
      keeper.lends |= each.is<shape::Operand>() || each.is<shape::Typed>(Direction::In);
    }
  }
  for (const NoteRule& rule : context.rules.notes) keepers.try_emplace(rule.until);
  for (const auto& [until, keeper] : keepers) {
    api.keepers.push_back(until);
    const bindgen::Function* destroyer = context.model.find_function(until);
    for (Function& function : api.functions) {
      // It may have several names.
      const bool releases = destroyer != nullptr && function.declared_name == destroyer->symbol;
      if (!releases && !keeper.refreshes && !keeper.lends) continue;
      for (const Parameter& each : function.parameters) {
        const bool takes_handle = each.is<shape::Plain>() || each.is<shape::One>(Direction::In);
        if (takes_handle && kind_of_handle(context, each.type) == keeper.handle) {
          function.kept.push_back({until, each.name, releases, keeper.refreshes && !releases,
                                   keeper.lends && !releases});
        }
      }
    }
  }
}

}  // namespace bindgen::api
