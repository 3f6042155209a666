#include "api/counts.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"

#include "api/parameters.hpp"
#include "base/text.hpp"

namespace bindgen::api {
namespace {

Term read_operand(const Context& context, const std::string& word, const WordCheck& check,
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

class FormulaParser {
 public:
  FormulaParser(const Context& context, const bindgen::Function& function, std::string subject)
      : context_(context), function_(function), subject_(std::move(subject)) {}

  Formula run(const std::string& text) && {
    formula_.type = whole(formula_.text = spelled_out(text));
    if (!asks_) formula_.text = written_out();
    return std::move(formula_);
  }

 private:
  [[nodiscard]] std::string spelled_out(std::string text) const {
    text = replace_all(text, "$function", function_.name);
    return replace_all(replace_all(text, "$name", subject_), "$lower", join(words(subject_), ""));
  }

  // For messages, since the caller does not know the rules' names for formulas.
  [[nodiscard]] std::string written_out() const {
    std::string text;
    for (const Term& term : formula_.terms) text += term.text + " ";
    for (const auto* tight : {" ,", " )", "( "}) text = replace_all(text, tight, trim(tight));
    return std::string(trim(text));
  }

  void add(Term::Kind kind, std::string text = "") {
    formula_.terms.push_back({kind, std::move(text)});
  }
  bool skip(std::string_view token) {
    skip_spaces(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  bool take(std::string_view token) {
    return skip(token) && (add(Term::Kind::Operator, std::string(token)), true);
  }
  void require(bool condition) const {
    if (!condition) throw Misfit{"'" + formula_.text + "' is no formula"};
  }

  Type whole(const std::string& text) {
    const std::string_view outer = std::exchange(rest_, text);
    Type type = choice();
    require(trim(rest_).empty());
    rest_ = outer;
    return type;
  }

  // The operators have C's precedence, which the C++ compiler applies.
  Type choice() {
    require(++depth_ <= kMaxNesting && formula_.terms.size() <= kMaxMacroTokens);
    Type type = atom();
    while (take("+") || take("-") || take("*") || take("/") || take("==")) atom(), type = {};
    if (take("?")) {
      choice();
      require(take(":"));
      choice(), type = {};
    }
    --depth_;
    return type;
  }

  Type atom() {
    if (take("(")) {
      Type type = choice();
      require(take(")"));
      return type;
    }
    const std::string word(take_word(rest_));
    require(!word.empty());
    if (skip("(")) return call(word);
    const auto own = std::ranges::find(function_.parameters, word, &bindgen::Parameter::name);
    if (own != function_.parameters.end()) return parameter(*own);
    if (const auto named = context_.rules.formulas.find(word);
        named != context_.rules.formulas.end()) {
      const bool is_all = formula_.terms.empty() && trim(rest_).empty();
      if (!is_all) add(Term::Kind::Operator, "(");
      Type type = whole(spelled_out(named->second));
      if (!is_all) add(Term::Kind::Operator, ")");
      return type;
    }
    formula_.terms.push_back(read_operand(
        context_, word, [&](const std::string& name) { find_parameter(function_, name); }, false));
    return {};
  }

  Type parameter(const bindgen::Parameter& own) {
    const Category category = context_.category(own.type);
    if (!context_.is_integer(own.type) && category != Category::Enum && category != Category::Cell)
      throw Misfit{"'" + own.name + "' is no integer, enum or handle"};
    add(Term::Kind::Parameter, own.name);
    return own.type;
  }

  void arguments(size_t count) {
    for (size_t index = 0; index < count; ++index) {
      choice();
      require(take(index + 1 < count ? "," : ")"));
    }
  }

  Type call(const std::string& name) {
    if (is_any_of(name, {"span", "larger"})) {
      add(Term::Kind::Operator, name + "(");
      return arguments(name == "span" ? 3 : 2), Type{};
    }
    asks_ = true;
    if (std::ranges::count(context_.rules.notes, name, &NoteRule::name) != 0) {
      add(Term::Kind::Note, name);
      return arguments(1), Type{};
    }
    const bindgen::Function* callee = context_.model.find_function(name);
    if (callee == nullptr) throw Misfit{"there is no function or note '" + name + "'"};
    return ask(*callee);
  }

  // After `...`, all but a getter's outputs are the function's own arguments.
  [[nodiscard]] bool is_passed_on(const bindgen::Parameter& wanted) const {
    if (!is_pointer(wanted.type)) return !is_pointer(find_parameter(function_, wanted.name).type);
    return std::ranges::any_of(function_.parameters, [&](const bindgen::Parameter& own) {
      return own.name == wanted.name && is_pointer(own.type);
    });
  }

  [[nodiscard]] bool is_pointer(const Type& type) const {
    return type.is(Type::Kind::Pointer) && context_.category(type) != Category::Cell;
  }

  // The answer is the first output, or the one after a dot.
  Type ask(const bindgen::Function& callee) {
    add(Term::Kind::Call, callee.name);
    std::vector<std::pair<size_t, const bindgen::Parameter*>> outputs;
    const bool takes_own = skip("...");
    bool is_first = true;
    for (const bindgen::Parameter& each : callee.parameters) {
      add(Term::Kind::Operator, ",");
      if (takes_own && is_passed_on(each)) {
        add(Term::Kind::Argument, each.name);
      } else if (is_pointer(each.type)) {
        if (each.type.target().is_const || each.type.target().size > 2 * sizeof(uint64_t))
          throw Misfit{callee.name + " cannot be asked, because of its '" + each.name + "'"};
        outputs.emplace_back(formula_.terms.size(), &each);
        add(Term::Kind::Unused);
      } else {
        require(std::exchange(is_first, false) || skip(","));
        choice();
      }
    }
    require(take(")"));
    const std::string wanted(skip(".") ? take_word(rest_) : "");
    for (const auto& [position, output] : outputs) {
      if (!wanted.empty() && output->name != wanted) continue;
      if (output->type.target().size > sizeof(uint64_t)) break;
      formula_.terms[position].kind = Term::Kind::Answer;
      return output->type.target();
    }
    throw Misfit{callee.name + " has no output '" + wanted + "'"};
  }

  const Context& context_;
  const bindgen::Function& function_;
  std::string subject_;
  std::string_view rest_;
  size_t depth_ = 0;
  bool asks_ = false;
  Formula formula_;
};

}  // namespace

Formula parse_formula(const Context& context, const bindgen::Function& function,
                      const Patterns& choices, const std::string& subject) {
  for (const std::string& choice : choices.choices) {
    try {
      return FormulaParser(context, function, subject).run(choice);
    } catch (const Misfit&) {
      if (&choice == &choices.choices.back()) throw;
    }
  }
  return {};
}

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

Count parse_arithmetic(const Context& context, std::string_view text, const WordCheck& check,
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
      if (text.starts_with('('))
        throw Misfit{"only the formulas of a tensor or a scalar can call '" + token + "'"};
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
