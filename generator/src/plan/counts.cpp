#include "plan/counts.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "plan/parameters.hpp"

namespace bindgen {
namespace {

Term read_operand(const Context& context, const Function& function, const std::string& word) {
  if (!is_identifier(word)) {
    uint32_t value = 0;
    const char* end = word.data() + word.size();
    const std::from_chars_result read = std::from_chars(word.data(), end, value);
    if (read.ec != std::errc() || read.ptr != end) throw Misfit{"'" + word + "' is no count"};
    return {"integer", std::to_string(value)};
  }
  const Type& type = find_parameter(function, word).type;
  if (!context.is_integer(type.is(Type::Kind::Pointer) ? type.target() : type)) {
    throw Misfit{"its count '" + word + "' is no integer"};
  }
  return {"parameter", word};
}

}  // namespace

const Parameter& find_parameter(const Function& function, const std::string& name) {
  std::vector<std::string> names;
  for (const Parameter& parameter : function.parameters) {
    if (parameter.name == name) return parameter;
    names.push_back(parameter.name);
  }
  throw Misfit{"there is no parameter '" + name + "'" + suggestion(name, names)};
}

std::vector<Term> parse_count(const Context& context, const Function& function,
                              std::string_view text) {
  const std::string malformed =
      "'" + std::string(text) + "' is not arithmetic with +, -, *, / and ()";
  std::vector<Term> terms;
  bool wants_operand = true;
  int depth = 0;
  for (text = trim(text); !text.empty(); text = trim(text)) {
    const auto word_length =
        static_cast<size_t>(std::ranges::find_if_not(text, is_word_character) - text.begin());
    const std::string token(text.substr(0, std::max<size_t>(word_length, 1)));
    text.remove_prefix(token.size());
    if (wants_operand && word_length > 0) {
      terms.push_back(read_operand(context, function, token));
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
    terms.push_back({"operator", token});
  }
  if (!terms.empty() && (wants_operand || depth != 0)) throw Misfit{malformed};
  return terms;
}

}  // namespace bindgen
