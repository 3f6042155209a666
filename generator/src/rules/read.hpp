// Reads each kind of table in a rule file.
#pragma once

#include <algorithm>

#include "rules/rules.hpp"
#include "rules/table.hpp"

namespace bindgen {

Patterns read_patterns(Table& table, const std::string& key);
void check_release(const Table& table, const std::string& key, const std::string& text);

// `words` are in the order of the enum. Without the key, `choice` stays as it is.
template <typename Enumeration>
void read_choice(Table& table, const std::string& key, const std::vector<std::string>& words,
                 Enumeration& choice) {
  const auto found = std::ranges::find(words, table.choice(key, words));
  if (found != words.end()) choice = static_cast<Enumeration>(found - words.begin());
}

// Gives each [[parameter]] the keys that [defaults] has for its role.
void apply_defaults(Table defaults, std::vector<Table>& parameters);

// The keys of [library] that are about its Python module. Read them before the others.
SurfaceRule read_main_surface(Table& table);
Library read_library(Table& table, const std::string& release);
Package read_package(Table table);
// A style may start from an earlier one.
void read(Table& table, Style& style, const std::vector<Style>& earlier);

void read(Table& table, Wording& wording);
void read(Table& table, FunctionRule& rule);
void read(Table& table, ParameterRule& rule);
void read(Table& table, FieldRule& rule);
void read(Table& table, MemoryRule& rule);
void read(Table& table, NoteRule& rule);
void read(Table& table, ElementRule& rule);
void read(Table& table, ClassRule& rule);
void read(Table& table, ConstantRule& rule);
void read(Table& table, ValueRule& rule);
void read(Table& table, SurfaceRule& rule);
void read(Table& table, RenameRule& rule);
void read(Table& table, EnumRule& rule);
void read(Table& table, ArgumentRule& rule);

}  // namespace bindgen
