// String helpers that know nothing of C or of CUDA.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bindgen {

inline constexpr size_t kNowhere = std::string_view::npos;

bool is_word_character(char character);
bool is_identifier(std::string_view text);
bool is_any_of(std::string_view text, std::initializer_list<std::string_view> choices);
bool contains(std::string_view text, std::string_view part);

std::string_view trim(std::string_view text);
void skip_spaces(std::string_view& text);
// Removes the letters, digits and underscores that `text` starts with, and returns them.
std::string_view take_word(std::string_view& text);
std::string file_name(std::string_view path);
// Whether `#include <header>` may have found that file.
bool is_path_of(std::string_view path, const std::string& header);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string> split(std::string_view text, char separator);

// A decimal literal. One above INT64_MAX keeps its bits.
std::optional<int64_t> parse_integer(std::string_view text);
std::string replace_all(std::string text, std::string_view old, std::string_view replacement);
std::string upper_case(std::string text);
// With its quotes.
std::string c_literal(std::string_view text);

// The lower-case words of a name or a sentence: "getIRVersion_v2" has get, ir, version and v2.
std::vector<std::string> words(std::string_view text);
// Whether one of the choices, a word or several, stands among the text's words.
bool has_phrase(std::string_view text, const std::vector<std::string>& choices);

// Shell patterns: *, ? and [a-z]. Expand {one,other} before matching.
bool matches(std::string_view pattern, const std::string& name);
std::vector<std::string> expand_braces(std::string_view pattern);
// What each * of the pattern stands for, where it matches. No other character is special.
std::optional<std::vector<std::string>> capture_stars(std::string_view pattern,
                                                      std::string_view name);
bool has_wildcard(std::string_view pattern);

// "; did you mean 'x'?" with the nearest candidate, or nothing where there is no candidate.
std::string suggestion(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace bindgen
