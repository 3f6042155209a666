#include "parse/doxygen.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace bindgen {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

std::string_view take_word(std::string_view& text) {
  size_t length = 0;
  while (length < text.size() && is_word_character(text[length])) ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

void skip_spaces(std::string_view& text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
}

// The line without its comment markers. Indentation within the comment stays.
std::string_view strip_markers(std::string_view line) {
  line = trim(line);
  if (line.ends_with("*/")) {
    line.remove_suffix(2);
    while (line.ends_with('*')) line.remove_suffix(1);
  }
  if (line.starts_with("/*") || line.starts_with("//")) {
    line.remove_prefix(std::min(line.find_first_not_of("/*!"), line.size()));
    if (line.starts_with('<')) line.remove_prefix(1);
    return trim(line);
  }
  if (line.starts_with('*')) line.remove_prefix(std::min(line.find_first_not_of('*'), line.size()));
  if (line.starts_with(' ')) line.remove_prefix(1);
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

// Reads past an inline command and returns the text that stands for it.
std::string replace_command(std::string_view& text) {
  const std::string_view name = take_word(text);
  if (name == "ref") {
    // Where the target has a label, only the label is kept.
    const size_t open = text.find('"');
    const size_t close = open == kNowhere ? kNowhere : text.find('"', open + 1);
    const std::string_view target = trim(text.substr(0, open));
    if (close != kNowhere && (!contains(target, " ") || target.ends_with(')'))) {
      std::string label(text.substr(open + 1, close - open - 1));
      text.remove_prefix(close + 1);
      return label;
    }
  } else if (name == "link") {
    skip_spaces(text);
    text.remove_prefix(std::min(text.find(' '), text.size()));
  } else if (name == "f" && text.starts_with('$')) {
    text.remove_prefix(1);
    return "";
  } else if (name == "n" || name == "endlink") {
    return "";
  } else if (!is_any_of(name, {"p", "c", "e", "a", "b", "em", "anchor", "par", "brief"})) {
    return "\\" + std::string(name);
  }
  skip_spaces(text);
  return "";
}

bool skip_html_tag(std::string_view& text) {
  std::string_view rest = text.substr(text.starts_with("</") ? 2 : 1);
  const bool known = is_any_of(take_word(rest), {"a", "b", "i", "p", "br", "em", "tt", "ul", "ol",
                                                 "li", "tr", "td", "th", "sup", "code", "table"});
  const size_t close = rest.find('>');
  if (!known || close == kNowhere || (close > 0 && !contains(rest.substr(0, close), "="))) {
    return false;
  }
  text = rest.substr(close + 1);
  return true;
}

std::string plain_text(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    if (text.starts_with("::")) {
      if (!plain.empty() && is_word_character(plain.back())) plain += '.';
      text.remove_prefix(2);
    } else if (text.starts_with('\\')) {
      text.remove_prefix(1);
      plain += replace_command(text);
    } else if (!text.starts_with('<') || !skip_html_tag(text)) {
      plain += text.front();
      text.remove_prefix(1);
    }
  }
  return plain.substr(0, plain.find_last_not_of(' ') + 1);
}

// Sorts the lines of one comment into summary, details and parameters.
class Reader {
 public:
  void read(std::string_view line) {
    std::string_view rest = trim(line);
    const bool is_command = rest.starts_with('\\') || rest.starts_with('@');
    if (is_command) rest.remove_prefix(1);
    const std::string_view command = is_command ? take_word(rest) : "";
    if (is_any_of(command, {"code", "verbatim", "endcode", "endverbatim"})) {
      in_code_ = !command.starts_with("end");
      end_paragraph();
    } else if (in_code_) {
      doc_.details.append(line.empty() ? "" : "    ").append(line).append("\n");
    } else if (trim(line).empty()) {
      end_paragraph();
    } else {
      append(start_section(command, rest) ? trim(rest) : line);
    }
  }

  Doc finish() && {
    if (is_group_) return {};
    doc_.details = trim(doc_.details);
    return std::move(doc_);
  }

 private:
  bool start_section(std::string_view command, std::string_view& rest) {
    if (command == "brief") {
      if (!doc_.summary.empty()) doc_.details += std::exchange(doc_.summary, "") + "\n\n";
      section_ = &doc_.summary;
    } else if (command == "param") {
      start_parameter(rest);
    } else if (is_any_of(command, {"note", "warning", "deprecated", "remarks", "remark"})) {
      end_paragraph();
      section_ = &doc_.details;
      doc_.details += command == "deprecated" ? "Deprecated: " : "Note: ";
    } else if (is_any_of(command, {"return", "returns", "sa", "see"})) {
      section_ = &dropped_;
    } else if (is_any_of(command, {"defgroup", "addtogroup", "file"})) {
      is_group_ = true;
    } else if (command == "ingroup" || command.starts_with("note")) {
      rest = {};  // Such notes are aliases that only NVIDIA's own Doxygen set-up defines.
    } else {
      return false;
    }
    return true;
  }

  void start_parameter(std::string_view& rest) {
    skip_spaces(rest);
    std::string direction;
    if (const size_t close = rest.find(']'); rest.starts_with('[') && close != kNowhere) {
      direction = join(words(rest.substr(0, close)), ",");
      rest = trim(rest.substr(close + 1));
    }
    ParameterDoc& parameter = doc_.parameters[std::string(take_word(rest))];
    parameter.direction = direction;
    section_ = &parameter.text;
    skip_spaces(rest);
    if (rest.starts_with('-')) rest.remove_prefix(1);
  }

  void end_paragraph() {
    if (section_ == &doc_.summary && doc_.summary.empty()) return;
    section_ = &doc_.details;
    if (!doc_.details.empty() && !doc_.details.ends_with("\n\n")) doc_.details += '\n';
  }

  void append(std::string_view line) {
    const std::string text = plain_text(line);
    if (trim(text).empty()) return;
    if (section_ == &doc_.details) {
      doc_.details += text + "\n";
    } else {
      section_->append(section_->empty() ? "" : " ").append(trim(text));
    }
  }

  Doc doc_;
  std::string dropped_;
  std::string* section_ = &doc_.summary;
  bool in_code_ = false;
  bool is_group_ = false;  // The comment heads a chapter, and documents no declaration.
};

}  // namespace

Doc read_doxygen(std::string_view comment) {
  Reader reader;
  for (const std::string& line : split(comment, '\n')) reader.read(strip_markers(line));
  return std::move(reader).finish();
}

}  // namespace bindgen
