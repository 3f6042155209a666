// String helpers that know nothing of C or of CUDA.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace bindgen {

bool is_word_character(char character);
bool is_identifier(std::string_view text);
bool is_any_of(std::string_view text, std::initializer_list<std::string_view> choices);
bool contains(std::string_view text, std::string_view part);

std::string_view trim(std::string_view text);
void skip_spaces(std::string_view& text);
// Removes the letters, digits and underscores that `text` starts with, and returns them.
std::string_view take_word(std::string_view& text);
std::string file_name(std::string_view path);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string> split(std::string_view text, char separator);

// The lower-case words of a name or a sentence: "getIRVersion_v2" has get, ir, version and v2.
std::vector<std::string> words(std::string_view text);
bool has_word(std::string_view text, std::initializer_list<std::string_view> choices);

// Shell patterns: *, ? and [a-z]. Expand {one,other} before matching.
bool matches(std::string_view pattern, const std::string& name);
std::vector<std::string> expand_braces(std::string_view pattern);
bool has_wildcard(std::string_view pattern);

// "; did you mean 'x'?" with the nearest candidate, or nothing where there is no candidate.
std::string suggestion(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace bindgen
