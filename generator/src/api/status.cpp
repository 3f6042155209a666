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

bool says_success(const Wording& wording, const std::string& name) {
  return has_phrase(name, wording.success_words) && !has_phrase(name, wording.denying_words);
}

struct Code {
  std::string name;
  int64_t value;
};

// Those of an enum. Any macro may be one of an integer.
std::vector<Code> codes_of(const Context& context, const Type& status) {
  std::vector<Code> codes;
  if (context.category(status) == Category::Enum) {
    const Enum& enumeration = context.model.enums.at(context.model.resolve(status).name);
    for (const Enumerator& each : enumeration.enumerators) codes.push_back({each.name, each.value});
    return codes;
  }
  for (const bindgen::Constant& each : context.model.constants) {
    if (const std::optional<int64_t> value = parse_integer(each.value))
      codes.push_back({each.name, *value});
  }
  return codes;
}

// Of those that are named so, zero is the likeliest, and then the one with the least to add.
std::optional<Code> likely_success(const Context& context, std::vector<Code> codes) {
  std::erase_if(codes,
                [&](const Code& each) { return !says_success(context.rules.wording, each.name); });
  if (codes.empty()) return std::nullopt;
  return *std::ranges::min_element(
      codes, {}, [](const Code& each) { return std::pair(each.value != 0, each.name.size()); });
}

// Taking zero for success where it is none would raise at each success, and hide a failure.
void require_zero_success(const Context& context, const Type& status) {
  const Library& library = context.rules.library;
  const std::vector<Code> codes = codes_of(context, status);
  const std::optional<Code> likely = likely_success(context, codes);
  const auto is_plain_zero = [&](const Code& each) {
    return each.value == 0 && each.name != library.sentinel;
  };
  if (likely ? likely->value == 0
             : context.is_integer(status) || std::ranges::any_of(codes, is_plain_zero))
    return;
  throw Error(library.location, "0 does not seem to be the success of " + library.status +
                                    "; name that, as in success = \"" +
                                    (likely ? likely->name : codes.at(0).name) + "\"");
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
  if (!library.invalid.empty()) value_of(library.invalid);
  if (!library.successes.empty()) {
    api.successes.resize(library.successes.size());
    std::ranges::transform(library.successes, api.successes.begin(), value_of);
  } else {
    require_zero_success(context, api.status);
  }
  if (parts && api.successes != std::vector<int64_t>{0})
    throw Error(library.location, "a status that is a struct has the one success 0");
  if (parts) api.detail = {enum_field(context, api.returned, parts->detail), value_of(parts->when)};
  if (!library.too_small.empty()) api.too_small = api.as_seen(value_of(library.too_small));
  check_describer(context, api);
}

LikelyStatus guess_status(const Context& context) {
  const Wording& wording = context.rules.wording;
  std::map<std::string, size_t> uses;
  const Type* status = nullptr;
  for (const bindgen::Function& function : context.model.functions) {
    const Type& type = function.result;
    const bool is_likely = (context.category(type) == Category::Enum &&
                            likely_success(context, codes_of(context, type))) ||
                           (context.is_integer(type) && type.size <= sizeof(int) &&
                            has_phrase(type.name, wording.status_words));
    if (is_likely && ++uses[type.name] > (status != nullptr ? uses[status->name] : 0))
      status = &type;
  }
  if (status == nullptr) return {};
  LikelyStatus likely{status->name};
  const std::vector<Code> codes = codes_of(context, *status);
  if (const std::optional<Code> success = likely_success(context, codes)) {
    if (success->value != 0) likely.success = success->name;
    const auto failure = std::ranges::find_if(codes, [&](const Code& each) {
      return each.value != success->value && !says_success(wording, each.name);
    });
    if (failure != codes.end() && !context.is_integer(*status)) likely.sentinel = failure->name;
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
