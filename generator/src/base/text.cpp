#include "base/text.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <numeric>

namespace bindgen {
namespace {

bool is_upper(char character) { return character >= 'A' && character <= 'Z'; }
bool is_lower(char character) { return character >= 'a' && character <= 'z'; }
bool is_digit(char character) { return character >= '0' && character <= '9'; }

bool starts_word(std::string_view text, size_t index) {
  if (index == 0 || !is_upper(text[index])) return false;
  const bool ends_acronym = index + 1 < text.size() && is_lower(text[index + 1]);
  return !is_upper(text[index - 1]) || ends_acronym;
}

size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char character : left) {
    size_t diagonal = row[0]++;
    for (size_t column = 1; column < row.size(); ++column) {
      const size_t replaced = diagonal + (character == right[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

bool is_word_character(char character) {
  return is_upper(character) || is_lower(character) || is_digit(character) || character == '_';
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word_character);
}

bool is_any_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

void skip_spaces(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_word_character));
  text.remove_prefix(word.size());
  return word;
}

std::string file_name(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char character : text) {
    if (character == separator) {
      parts.emplace_back();
    } else {
      parts.back() += character;
    }
  }
  return parts;
}

std::vector<std::string> words(std::string_view text) {
  std::vector<std::string> found;
  bool inside = false;
  for (size_t index = 0; index < text.size(); ++index) {
    const char character = text[index];
    if (!is_word_character(character) || character == '_') {
      inside = false;
      continue;
    }
    if (!inside || starts_word(text, index)) found.emplace_back();
    inside = true;
    found.back() += is_upper(character) ? static_cast<char>(character - 'A' + 'a') : character;
  }
  return found;
}

bool has_phrase(std::string_view text, const std::vector<std::string>& choices) {
  const std::string spaced = " " + join(words(text), " ") + " ";
  return std::ranges::any_of(
      choices, [&](const std::string& choice) { return contains(spaced, " " + choice + " "); });
}

bool is_path_of(std::string_view path, const std::string& header) {
  return path.ends_with("/" + header);
}

std::optional<int64_t> parse_integer(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  uint64_t value = 0;
  const std::from_chars_result read =
      std::from_chars(text.begin() + (is_negative ? 1 : 0), text.end(), value);
  if (read.ec != std::errc() || read.ptr != text.end()) return std::nullopt;
  return static_cast<int64_t>(is_negative ? -value : value);
}

std::string replace_all(std::string text, std::string_view old, std::string_view replacement) {
  for (size_t at = text.find(old); at != std::string::npos;
       at = text.find(old, at + replacement.size())) {
    text.replace(at, old.size(), replacement);
  }
  return text;
}

std::string c_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char each : text) {
    if (each >= ' ' && each <= '~' && !contains("\"\\?", std::string(1, static_cast<char>(each)))) {
      literal += static_cast<char>(each);
    } else {
      literal += '\\';
      for (const int shift : {6, 3, 0}) literal += static_cast<char>('0' + (each >> shift & 7));
    }
  }
  return literal + '"';
}

std::string upper_case(std::string text) {
  for (char& character : text) {
    if (is_lower(character)) character = static_cast<char>(character - 'a' + 'A');
  }
  return text;
}

std::optional<std::vector<std::string>> capture_stars(std::string_view pattern,
                                                      std::string_view name) {
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos) {
    return pattern == name ? std::optional(std::vector<std::string>()) : std::nullopt;
  }
  if (!name.starts_with(pattern.substr(0, star))) return std::nullopt;
  for (size_t end = star; end <= name.size(); ++end) {
    if (auto rest = capture_stars(pattern.substr(star + 1), name.substr(end))) {
      rest->emplace(rest->begin(), name.substr(star, end - star));
      return rest;
    }
  }
  return std::nullopt;
}

std::vector<std::string> expand_braces(std::string_view pattern) {
  const size_t open = pattern.find('{');
  const size_t close = pattern.find('}', open);
  if (close == std::string_view::npos) return {std::string(pattern)};
  const std::vector<std::string> tails = expand_braces(pattern.substr(close + 1));
  std::vector<std::string> expanded;
  for (const std::string& choice : split(pattern.substr(open + 1, close - open - 1), ',')) {
    for (const std::string& tail : tails) {
      expanded.push_back(std::string(pattern.substr(0, open)).append(choice).append(tail));
    }
  }
  return expanded;
}

bool matches(std::string_view pattern, const std::string& name) {
  return fnmatch(std::string(pattern).c_str(), name.c_str(), 0) == 0;
}

bool has_wildcard(std::string_view pattern) {
  return pattern.find_first_of("*?[") != std::string_view::npos;
}

std::string suggestion(std::string_view name, const std::vector<std::string>& candidates) {
  if (candidates.empty()) return "";
  const auto distance = [&](const std::string& other) { return edit_distance(name, other); };
  return "; did you mean '" + *std::ranges::min_element(candidates, {}, distance) + "'?";
}

}  // namespace bindgen
