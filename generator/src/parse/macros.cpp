#include "parse/macros.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace bindgen {
namespace {

constexpr std::string_view kTextPrefix = "bindgen_text_";
constexpr std::string_view kValuePrefix = "bindgen_value_";

// Each probe has a line of its own, so that an error tells which one failed. libclang does not
// evaluate pointers, so those are cast to an integer (5 is the class of pointer types).
constexpr const char* kProbeMacros = R"(
#define BINDGEN_QUOTE(...) #__VA_ARGS__
#define BINDGEN_TEXT(...) BINDGEN_QUOTE(__VA_ARGS__)
#define BINDGEN_VALUE(x) __builtin_choose_expr(__builtin_classify_type(x) == 5, (long long)(x), (x))
)";

std::string float_literal(double value) {
  std::array<char, 32> digits{};
  const std::to_chars_result end = std::to_chars(digits.begin(), digits.end(), value);
  const std::string literal(digits.begin(), end.ptr);
  return literal.find_first_of(".e") == std::string::npos ? literal + ".0" : literal;
}

void evaluate(CXCursor variable, bool wants_text, MacroValue& value) {
  const std::unique_ptr<void, decltype(&clang_EvalResult_dispose)> result(
      clang_Cursor_Evaluate(variable), clang_EvalResult_dispose);
  if (!result) return;
  const CXEvalResultKind kind = clang_EvalResult_getKind(result.get());
  if (kind == CXEval_StrLiteral && wants_text) {
    value.expansion = clang_EvalResult_getAsStr(result.get());
  } else if (kind == CXEval_Int) {
    value.number = clang_EvalResult_isUnsignedInt(result.get()) != 0
                       ? std::to_string(clang_EvalResult_getAsUnsigned(result.get()))
                       : std::to_string(clang_EvalResult_getAsLongLong(result.get()));
  } else if (kind == CXEval_Float && std::isfinite(clang_EvalResult_getAsDouble(result.get()))) {
    value.number = float_literal(clang_EvalResult_getAsDouble(result.get()));
    value.is_integer = false;
  }
}

}  // namespace

bool MacroBodies::can_probe(const std::string& name) {
  const Macro& macro = measure(macros_.at(name), 0);
  return macro.is_self_contained && macro.tokens > 0;
}

const MacroBodies::Macro& MacroBodies::measure(Macro& macro, size_t depth) {
  if (std::exchange(macro.is_measured, true)) return macro;
  const auto refuse_past = [&](size_t size, size_t limit, const std::string& unit) {
    if (size <= limit) return;
    throw Error(clang::position(macro.definition).location(),
                "the macro '" + clang::spelling(macro.definition) + "' expands to more than " +
                    std::to_string(limit) + " " + unit);
  };
  refuse_past(depth, kMaxNesting, "levels");
  const std::vector<std::string> definition = unit_.tokens(macro.definition);
  Macro sum{macro.definition, true};
  size_t open = 0;
  for (const std::string& token : std::span(definition).subspan(definition.empty() ? 0 : 1)) {
    const bool closes = token == ")" || token == "]";
    if (token == "(" || token == "[") ++open;
    if ((closes && open == 0) || is_any_of(token, {"{", "}", ";", "_Pragma"})) {
      sum.is_self_contained = false;
    }
    if (closes && open > 0) --open;
    sum.nesting = std::max(sum.nesting, open);
    ++sum.tokens;
    if (const auto found = macros_.find(token); found != macros_.end()) {
      const Macro& inner = measure(found->second, depth + 1);
      sum.is_self_contained &= inner.is_self_contained;
      sum.nesting = std::max(sum.nesting, std::max<size_t>(open, 1) + inner.nesting);
      sum.tokens += inner.tokens;
    }
    refuse_past(sum.tokens, kMaxMacroTokens, "tokens");
  }
  refuse_past(sum.nesting, kMaxNesting, "levels");
  sum.is_self_contained &= open == 0;
  return macro = sum;
}

MacroValue initial_value(CXCursor variable) {
  MacroValue value;
  evaluate(variable, false, value);
  return value;
}

MacroProbe probe_macros(const std::string& includes, const std::vector<std::string>& arguments,
                        const std::vector<std::string>& names) {
  std::string source = includes + kProbeMacros;
  for (const std::string& name : names) {
    source.append("const char* ").append(kTextPrefix).append(name);
    source.append(" = BINDGEN_TEXT(").append(name).append(");\n");
    source.append("__auto_type ").append(kValuePrefix).append(name);
    source.append(" = BINDGEN_VALUE(").append(name).append(");\n");
  }
  const clang::Unit unit(source, arguments);
  const std::set<unsigned> failed = unit.lines_with_errors();

  MacroProbe probe;
  for (const CXCursor cursor : unit.top_level()) {
    if (cursor.kind == CXCursor_FunctionDecl &&
        clang_Cursor_getStorageClass(cursor) != CX_SC_Static) {
      probe.external_functions.insert(clang::spelling(cursor));
    }
    if (cursor.kind != CXCursor_VarDecl || failed.contains(clang::position(cursor).line)) continue;
    const std::string name = clang::spelling(cursor);
    for (const std::string_view prefix : {kTextPrefix, kValuePrefix}) {
      if (!name.starts_with(prefix)) continue;
      evaluate(cursor, prefix == kTextPrefix, probe.values[name.substr(prefix.size())]);
    }
  }
  return probe;
}

}  // namespace bindgen
