#include "parse/macros.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "parse/clang.hpp"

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

bool is_self_contained(const std::vector<std::string>& tokens) {
  int depth = 0;
  for (const std::string& token : tokens) {
    if (token == "(" || token == "[") ++depth;
    if (token == ")" || token == "]") --depth;
    if (depth < 0 || is_any_of(token, {"{", "}", ";", "_Pragma"})) return false;
  }
  return depth == 0 && !tokens.empty();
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
