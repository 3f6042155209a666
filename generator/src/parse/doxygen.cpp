#include "parse/doxygen.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.hpp"
#include "parse/markup.hpp"

namespace bindgen {
namespace {

// Control characters and no-break spaces, which some headers indent with, become spaces.
std::string with_plain_spaces(std::string_view comment) {
  std::string text;
  for (const char byte : comment) {
    if (byte == '\xA0' && text.ends_with('\xC2')) {
      text.back() = ' ';
    } else {
      text += static_cast<unsigned char>(byte) < ' ' && byte != '\n' ? ' ' : byte;
    }
  }
  return text;
}

struct Line {
  std::string_view text;  // Without the comment's markers.
  bool has_margin;        // Where no star marks the margin, only code is indented on purpose.
};

Line strip_markers(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  if (line.ends_with("*/") && !trim(line).starts_with("//")) {
    line.remove_suffix(2);
    line = line.substr(0, line.find_last_not_of("* ") + 1);
  }
  std::string_view text = trim(line);
  if (text.starts_with("/*") || text.starts_with("//")) {
    text.remove_prefix(std::min(text.find_first_not_of("/*!"), text.size()));
    if (text.starts_with('<')) text.remove_prefix(1);
    return {trim(text), true};
  }
  if (!text.starts_with('*')) return {line, false};
  text.remove_prefix(std::min(text.find_first_not_of('*'), text.size()));
  if (text.starts_with(' ')) text.remove_prefix(1);
  return {text, true};
}

// Where a command that starts or ends a block stands after other text.
size_t find_late_command(std::string_view line) {
  for (size_t at = line.find_first_not_of(' '); at != kNowhere;) {
    at = line.find_first_of("\\@", at + 1);
    if (at == kNowhere || line[at - 1] != ' ') continue;
    std::string_view rest = line.substr(at + 1);
    if (is_any_of(take_word(rest), {"brief", "details", "param", "return", "returns", "note", "sa",
                                    "deprecated", "code", "endcode"})) {
      return at;
    }
  }
  return kNowhere;
}

// Sorts the lines of one comment into summary, details and parameters.
class Reader {
 public:
  void read(Line line) {
    if (!line.has_margin && !in_code_) line.text = trim(line.text);
    for (size_t end = 0; end != kNowhere; line.text.remove_prefix(end == kNowhere ? 0 : end)) {
      end = find_late_command(line.text);
      read_part(line.text.substr(0, end));
    }
  }

  Doc finish() && {
    if (is_group_) return {};
    end_code();
    doc_.details.erase(doc_.details.find_last_not_of(" \n") + 1);
    doc_.details.erase(0, doc_.details.find_first_not_of('\n'));
    return std::move(doc_);
  }

 private:
  void read_part(std::string_view line) {
    std::string_view rest = trim(line);
    if (is_any_of(rest, {"@{", "@}", "\\{", "\\}"})) return;
    const bool is_command = rest.starts_with('\\') || rest.starts_with('@');
    if (is_command) rest.remove_prefix(1);
    const std::string_view command = is_command ? take_word(rest) : "";
    if (in_latex_ || command == "latexonly") {
      in_latex_ = command != "endlatexonly";
    } else if (command == "endcode" || command == "endverbatim") {
      end_code();
      append(trim(rest));
    } else if (in_code_) {
      code_.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
    } else if (command == "code" || command == "verbatim") {
      end_paragraph();
      in_code_ = true;
      // "{.c}" names the language.
      if (!rest.starts_with('{') && !trim(rest).empty()) code_.push_back(trim(rest));
    } else if (trim(line).empty()) {
      end_paragraph();
    } else if (!command.empty() && trim(line).starts_with('@') && std::isupper(command[0]) != 0) {
      append(trim(line).substr(1));  // No command has a capital: this is a sentence.
    } else {
      append(start_section(command, rest) ? trim(rest) : line);
    }
  }

  // Code is indented by four spaces as a whole.
  void end_code() {
    size_t margin = kNowhere;
    for (const auto line : code_) margin = std::min(margin, line.find_first_not_of(' '));
    for (const std::string_view line : std::exchange(code_, {})) {
      if (!line.empty()) doc_.details.append("    ").append(line.substr(margin));
      doc_.details += '\n';
    }
    in_code_ = false;
    end_paragraph();
  }

  bool start_section(std::string_view command, std::string_view& rest) {
    if (command == "brief") {
      if (!doc_.summary.empty()) doc_.details += std::exchange(doc_.summary, "") + "\n\n";
      section_ = &doc_.summary;
    } else if (command == "details") {
      end_paragraph();
      section_ = &doc_.details;
    } else if (command == "param") {
      start_parameter(rest);
    } else if (is_any_of(command, {"note", "warning", "deprecated", "remarks", "remark"})) {
      end_paragraph();
      section_ = &doc_.details;
      doc_.details += command == "deprecated" ? "Deprecated: " : "Note: ";
    } else if (is_any_of(command, {"return", "returns", "retval", "sa", "see"})) {
      section_ = &dropped_;
    } else if (is_any_of(command, {"defgroup", "addtogroup", "file", "name"})) {
      is_group_ = true;
    } else if (is_any_of(command,
                         {"ingroup", "typedef", "struct", "union", "enum", "fn", "def", "var",
                          "cond", "endcond", "htmlonly", "endhtmlonly", "xmlonly", "endxmlonly"}) ||
               command.starts_with("note")) {
      // These speak to Doxygen alone. The notes are aliases that only NVIDIA's own set-up defines.
      rest = {};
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
      doc_.details.append(doc_.details.empty() ? trim(text) : text).append("\n");
    } else {
      section_->append(section_->empty() ? "" : " ").append(trim(text));
    }
  }

  Doc doc_;
  std::string dropped_;
  std::string* section_ = &doc_.summary;
  std::vector<std::string_view> code_;
  bool in_code_ = false;
  bool in_latex_ = false;
  bool is_group_ = false;  // The comment heads a chapter, and documents no declaration.
};

}  // namespace

Doc read_doxygen(std::string_view comment) {
  Reader reader;
  const std::vector<std::string> lines = split(with_plain_spaces(comment), '\n');
  for (const std::string& line : lines) reader.read(strip_markers(line));
  return std::move(reader).finish();
}

}  // namespace bindgen
