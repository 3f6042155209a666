#include "api/counts.hpp"

#include <algorithm>

#include "api/parameters.hpp"
#include "base/text.hpp"

namespace bindgen::api {
namespace {

Term read_operand(const Context& context, const std::string& word, const Operand& check,
                  bool is_own) {
  const std::optional<int64_t> value = is_own ? std::nullopt : context.find_integer(word);
  if (value && *value >= 0 && *value <= UINT32_MAX) {
    return {Term::Kind::Integer, std::to_string(*value)};
  }
  if (value || !std::ranges::all_of(split(word, '.'), is_identifier)) {
    throw Misfit{"'" + word + "' is no count"};
  }
  check(word);
  return {Term::Kind::Parameter, word};
}

}  // namespace

const bindgen::Parameter& find_parameter(const bindgen::Function& function,
                                         const std::string& name) {
  std::vector<std::string> names;
  for (const bindgen::Parameter& parameter : function.parameters) {
    if (parameter.name == name) return parameter;
    names.push_back(parameter.name);
  }
  throw Misfit{"there is no parameter '" + name + "'" + suggestion(name, names)};
}

Type type_of_field(const Context& context, const Type& owner, const std::string& name) {
  const Type record = context.model.resolve(owner);
  if (record.is(Type::Kind::Record)) {
    for (const bindgen::Field& field : context.model.records.at(record.name).fields) {
      if (field.name == name) return field.type;
    }
  }
  throw Misfit{context.model.spell(owner) + " has no field '" + name + "'"};
}

Count parse_count(const Context& context, const bindgen::Function& function,
                  std::string_view text) {
  if (text.empty()) return {};
  std::vector<std::string> names(function.parameters.size());
  std::ranges::transform(function.parameters, names.begin(), &bindgen::Parameter::name);
  const auto check = [&](const std::string& word) {
    const size_t dot = word.find('.');
    Type type = find_parameter(function, word.substr(0, dot)).type;
    if (dot != std::string::npos) type = type_of_field(context, type, word.substr(dot + 1));
    if (!context.is_integer(type.is(Type::Kind::Pointer) ? type.target() : type)) {
      throw Misfit{"its count '" + word + "' is no integer"};
    }
  };
  return parse_arithmetic(context, text, check, names);
}

Count parse_arithmetic(const Context& context, std::string_view text, const Operand& check,
                       const std::vector<std::string>& own_names) {
  const auto is_in_word = [](char each) { return is_word_character(each) || each == '.'; };
  const std::string malformed =
      "'" + std::string(text) + "' is not arithmetic with +, -, *, / and ()";
  Count terms;
  bool wants_operand = true;
  int depth = 0;
  for (text = trim(text); !text.empty(); text = trim(text)) {
    const auto word_length =
        static_cast<size_t>(std::ranges::find_if_not(text, is_in_word) - text.begin());
    const std::string token(text.substr(0, std::max<size_t>(word_length, 1)));
    text.remove_prefix(token.size());
    if (wants_operand && word_length > 0) {
      terms.push_back(
          read_operand(context, token, check, std::ranges::count(own_names, token) != 0));
      wants_operand = false;
      continue;
    }
    if (wants_operand && token == "(") {
      ++depth;
    } else if (!wants_operand && token == ")" && depth > 0) {
      --depth;
    } else if (!wants_operand && is_any_of(token, {"+", "-", "*", "/"})) {
      wants_operand = true;
    } else {
      throw Misfit{malformed};
    }
    terms.push_back({Term::Kind::Operator, token});
  }
  if (!terms.empty() && (wants_operand || depth != 0)) throw Misfit{malformed};
  return terms;
}

}  // namespace bindgen::api
