#include "api/status.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace bindgen::api {
namespace {

Type enum_field(const Context& context, const Type& status, const std::string& name) {
  const Library& library = context.rules.library;
  for (const auto& field : context.model.records.at(context.model.resolve(status).name).fields) {
    if (field.name == name && context.category(field.type) == Category::Enum) return field.type;
  }
  throw Error(library.location, library.status + " has no field '" + name + "' that is an enum");
}

bool gives_text_of(const Context& context, const bindgen::Function& function, const Type& status) {
  const std::vector<bindgen::Parameter>& parameters = function.parameters;
  if (parameters.empty() ||
      context.model.resolve(parameters[0].type).name != context.model.resolve(status).name)
    return false;
  if (parameters.size() == 1) return context.category(function.result) == Category::Text;
  return parameters.size() == 2 && parameters[1].type.is(Type::Kind::Pointer) &&
         context.category(parameters[1].type.target()) == Category::Text;
}

void check_describer(const Context& context, const Api& api) {
  const Library& library = context.rules.library;
  if (library.describe.empty()) return;
  const bindgen::Function* function = context.model.find_function(library.describe);
  if (function == nullptr && !library.must_match) return;
  if (function == nullptr || !gives_text_of(context, *function, api.status)) {
    throw Error(library.location,
                "'" + library.describe + "' is no function from a status to its text");
  }
}

Type find_status(const Context& context) {
  const Library& library = context.rules.library;
  const std::optional<Type> status = context.find_type(library.status);
  if (status && library.status_parts && context.category(*status) == Category::Struct)
    return *status;
  if (status && !library.status_parts &&
      (context.category(*status) == Category::Enum ||
       (context.is_integer(*status) && status->size <= sizeof(int))))
    return *status;
  throw Error(library.location, library.headers[0].file + " declares no " +
                                    (library.status_parts ? "struct '" : "enum '") +
                                    library.status +
                                    "', which the rules give as its status. If it is in a header " +
                                    "that this one includes, add that to `headers`");
}

// Taking zero for success where it is none would raise at each success, and hide a failure.
void require_zero_success(const Context& context, const std::vector<Enumerator>& members) {
  const Library& library = context.rules.library;
  std::string likely;
  bool has_zero = false;
  for (const Enumerator& member : members) {
    const bool says_success = has_phrase(member.name, context.rules.wording.success_words);
    if (member.value == 0 && says_success) return;
    has_zero |= member.value == 0 && member.name != library.sentinel;
    if (says_success && likely.empty()) likely = member.name;
  }
  if (has_zero && likely.empty()) return;
  throw Error(library.location, "0 does not seem to be the success of " + library.status +
                                    "; name that, as in success = \"" +
                                    (likely.empty() ? members[0].name : likely) + "\"");
}

}  // namespace

void plan_status(const Context& context, Api& api) {
  const Library& library = context.rules.library;
  if (library.status.empty()) return;
  const std::optional<StatusParts>& parts = library.status_parts;
  api.returned = find_status(context);
  api.status = parts ? enum_field(context, api.returned, parts->code) : api.returned;
  const std::vector<Enumerator>* members =
      context.is_integer(api.status)
          ? nullptr
          : &context.model.enums.at(context.model.resolve(api.status).name).enumerators;
  const auto value_of = [&](const std::string& name) {
    const std::optional<int64_t> value = context.find_integer(name);
    if (value && (members == nullptr || std::ranges::count(*members, name, &Enumerator::name) != 0))
      return *value;
    throw Error(library.location, library.status + " has no member '" + name + "'");
  };
  if (is_identifier(library.sentinel)) value_of(library.sentinel);
  if (!library.successes.empty()) {
    api.successes.resize(library.successes.size());
    std::ranges::transform(library.successes, api.successes.begin(), value_of);
  } else if (members != nullptr) {
    require_zero_success(context, *members);
  }
  if (parts && api.successes != std::vector<int64_t>{0})
    throw Error(library.location, "a status that is a struct has the one success 0");
  if (parts) api.detail = {enum_field(context, api.returned, parts->detail), value_of(parts->when)};
  if (!library.too_small.empty()) api.too_small = api.as_seen(value_of(library.too_small));
  check_describer(context, api);
}

LikelyStatus guess_status(const Context& context) {
  const Wording& wording = context.rules.wording;
  const auto says_success = [&](const Enumerator& member) {
    return has_phrase(member.name, wording.success_words);
  };
  const auto members_of = [&](const Type& type) {
    return context.category(type) == Category::Enum
               ? context.model.enums.at(context.model.resolve(type).name).enumerators
               : std::vector<Enumerator>();
  };
  std::map<std::string, size_t> uses;
  const Type* status = nullptr;
  for (const bindgen::Function& function : context.model.functions) {
    const Type& type = function.result;
    const bool is_likely = std::ranges::any_of(members_of(type), says_success) ||
                           (context.is_integer(type) && type.size <= sizeof(int) &&
                            has_phrase(type.name, wording.status_words));
    if (is_likely && ++uses[type.name] > (status != nullptr ? uses[status->name] : 0))
      status = &type;
  }
  if (status == nullptr) return {};
  LikelyStatus likely{status->name};
  const std::vector<Enumerator> members = members_of(*status);
  if (const auto success = std::ranges::find_if(members, says_success); success != members.end()) {
    if (success->value != 0) likely.success = success->name;
    const auto failure = std::ranges::find_if_not(members, says_success);
    if (failure != members.end()) likely.sentinel = failure->name;
  }
  for (const bindgen::Function& function : context.model.functions) {
    if (gives_text_of(context, function, *status) && !contains(likely.describe, "String"))
      likely.describe = function.name;
  }
  return likely;
}

// Any integer is `int` behind its typedefs, so there the name must be the same.
bool is_status(const Context& context, const Api& api, const Type& returned) {
  if (api.returned.is(Type::Kind::Void)) return false;
  if (context.is_integer(api.returned)) return returned.name == api.returned.name;
  return context.model.resolve(returned).name == context.model.resolve(api.returned).name;
}

}  // namespace bindgen::api
