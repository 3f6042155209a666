#include "parse/markup.hpp"

#include <array>
#include <optional>
#include <utility>

#include "base/text.hpp"

namespace bindgen {
namespace {

// No tag or label is longer, and looking no further keeps a long line linear.
constexpr size_t kLongestTag = 256;

// Each of these reads past the markup that `text` starts with, and returns what stands for it.
using Replacement = std::optional<std::string_view>;

// Where the target has a label, only the label is kept.
std::string_view reference(std::string_view& text) {
  const std::string_view near = text.substr(0, kLongestTag);
  const size_t open = near.find('"');
  const size_t close = open == kNowhere ? kNowhere : near.find('"', open + 1);
  const std::string_view target = trim(near.substr(0, open));
  if (close == kNowhere || (contains(target, " ") && !target.ends_with(')'))) return "";
  text.remove_prefix(close + 1);
  return near.substr(open + 1, close - open - 1);
}

Replacement command(std::string_view& text) {
  const bool has_backslash = text.starts_with('\\');
  text.remove_prefix(1);
  if (has_backslash && !text.empty() && contains("\\@&$#<>%\"._", text.substr(0, 1))) {
    return std::exchange(text, text.substr(1)).substr(0, 1);
  }
  const std::string_view name = take_word(text);
  if (name == "f" && text.starts_with('$')) {
    text.remove_prefix(1);
    return "";
  }
  if (name == "n" || name == "endlink") return "";
  if (!is_any_of(name, {"p", "c", "e", "a", "b", "em", "anchor", "par", "ref", "link"})) return {};
  skip_spaces(text);
  if (name == "ref") return reference(text);
  if (name == "link") text.remove_prefix(std::min(text.find(' '), text.size()));
  skip_spaces(text);
  return "";
}

Replacement tag(std::string_view& text) {
  const bool closes = text.starts_with("</");
  text.remove_prefix(closes ? 2 : 1);
  const std::string_view name = take_word(text);
  const size_t end = text.substr(0, kLongestTag).find('>');
  if (end == kNowhere) return {};
  const std::string_view attributes = trim(text.substr(0, end));
  if (!attributes.empty() && attributes != "/" && !contains(attributes, "=")) return {};
  text.remove_prefix(end + 1);
  if (is_any_of(name, {"td", "th", "entry"})) return closes ? " " : "| ";
  if (name == "br") return " ";
  if (name == "sup") return closes ? "" : "^";
  if (name == "li") {
    skip_spaces(text);
    return closes ? "" : "- ";
  }
  const bool is_known =
      is_any_of(name, {"a", "b", "i", "p", "em", "tt", "ul", "ol", "tr", "sub", "row", "code",
                       "small", "strong", "table", "thead", "tbody", "tgroup", "colspec"});
  return is_known ? Replacement("") : std::nullopt;
}

Replacement entity(std::string_view& text) {
  constexpr auto kEntities =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"&times;", "x"},
                                                                    {"&lt;", "<"},
                                                                    {"&gt;", ">"},
                                                                    {"&le;", "<="},
                                                                    {"&ge;", ">="},
                                                                    {"&amp;", "&"},
                                                                    {"&quot;", "\""},
                                                                    {"&tm;", ""},
                                                                    {"&reg;", ""},
                                                                    {"&nbsp;", " "}});
  for (const auto& [name, meaning] : kEntities) {
    if (!text.starts_with(name)) continue;
    text.remove_prefix(name.size());
    return meaning;
  }
  return {};
}

// Reads past a name that is marked as code, as in `\p *size`, `::Shape::width` or `#name`.
// Gives nothing where `text` does not start with one.
std::string code_name(std::string_view& text) {
  std::string_view rest = text;
  std::string name;
  if (rest.starts_with('\\') || rest.starts_with('@')) {
    rest.remove_prefix(1);
    if (!is_any_of(take_word(rest), {"p", "c"})) return {};
    skip_spaces(rest);
    for (; rest.starts_with('*'); rest.remove_prefix(1)) name += '*';
    if (rest.starts_with("::")) rest.remove_prefix(2);
  } else if (rest.starts_with("::") || rest.starts_with('#')) {
    rest.remove_prefix(rest.starts_with('#') ? 1 : 2);
  } else {
    return {};
  }
  const std::string_view word = take_word(rest);
  const bool is_directive = is_any_of(word, {"include", "define", "undef", "pragma", "error", "if",
                                             "ifdef", "ifndef", "elif", "else", "endif"});
  if (!is_identifier(word) || (text.starts_with('#') && is_directive)) return {};
  name += word;
  for (text = rest; rest.starts_with("::") || rest.starts_with("->") || rest.starts_with('.');) {
    const std::string_view separator = rest.starts_with("->") ? "->" : ".";
    rest.remove_prefix(rest.starts_with('.') ? 1 : 2);
    const std::string_view member = take_word(rest);
    if (member.empty()) break;
    name.append(separator).append(member);
    text = rest;
  }
  return name;
}

Replacement markup(std::string_view& text, bool follows_word) {
  if (text.starts_with("::")) {
    text.remove_prefix(2);
    return follows_word ? "." : "";
  }
  switch (text.front()) {
    case '\\': return command(text);
    case '@': return follows_word ? std::nullopt : command(text);
    case '<': return tag(text);
    case '&': return entity(text);
    default: return {};
  }
}

}  // namespace

std::string plain_text(std::string_view line) {
  std::string plain;
  bool is_quoted = false;  // By the header's own backticks.
  while (!line.empty()) {
    std::string_view rest = line;
    const bool follows_word = !plain.empty() && is_word_character(plain.back());
    if (const std::string name = follows_word ? "" : code_name(line); !name.empty()) {
      plain += is_quoted ? name : '`' + name + '`';
    } else if (const Replacement text = markup(rest, follows_word)) {
      plain += *text;
      line = rest;
    } else {
      is_quoted ^= line.front() == '`';
      plain += line.front();
      line.remove_prefix(1);
    }
  }
  return plain.substr(0, plain.find_last_not_of(' ') + 1);
}

}  // namespace bindgen
