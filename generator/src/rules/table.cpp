#include "rules/table.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace bindgen {

Location Table::location() const { return {file_, std::max(table_->source().begin.line, 1U)}; }

void Table::fail(const std::string& key, const std::string& message) const {
  const toml::node* node = node_of(key);
  throw Error(node != nullptr ? Location{file_, node->source().begin.line} : location(), message);
}

const toml::node* Table::node_of(const std::string& key) const {
  const toml::node* own = table_->get(key);
  return own != nullptr || defaults_ == nullptr ? own : defaults_->get(key);
}

const toml::node* Table::find(const std::string& key) {
  known_.push_back(key);
  return node_of(key);
}

void Table::check(const std::string& key, const std::string& value, Form form) const {
  const auto fits_file_name = [](char character) {
    return is_word_character(character) || contains("+-./{}", std::string_view(&character, 1));
  };
  if (form == Form::Identifier && !is_identifier(value)) {
    fail(key, "'" + key + "' must be an identifier, not '" + value + "'");
  }
  if (form == Form::DottedName && !std::ranges::all_of(split(value, '.'), is_identifier)) {
    fail(key, "'" + key + "' must be a dotted Python name, not '" + value + "'");
  }
  if (form == Form::FileName &&
      (value.empty() || value[0] == '-' || !std::ranges::all_of(value, fits_file_name))) {
    fail(key, "'" + key + "' must be a plain file or package name, not '" + value + "'");
  }
}

std::string Table::string(const std::string& key, Form form) {
  const toml::node* node = find(key);
  if (node == nullptr) return "";
  if (!node->is_string()) fail(key, "'" + key + "' must be a string");
  check(key, node->as_string()->get(), form);
  return node->as_string()->get();
}

std::vector<std::string> Table::strings(const std::string& key, Form form) {
  const toml::node* node = find(key);
  if (node == nullptr) return {};
  if (node->is_string()) return {string(key, form)};
  if (!node->is_array() || !node->is_homogeneous(toml::node_type::string)) {
    fail(key, "'" + key + "' must be a string, or an array of one or more strings");
  }
  std::vector<std::string> values;
  for (const toml::node& item : *node->as_array()) {
    values.push_back(item.as_string()->get());
    check(key, values.back(), form);
  }
  return values;
}

std::string Table::choice(const std::string& key, const std::vector<std::string>& choices) {
  std::string value = string(key);
  if (has(key) && std::ranges::find(choices, value) == choices.end()) {
    fail(key, "unknown " + key + " '" + value + "'" + suggestion(value, choices));
  }
  return value;
}

bool Table::flag(const std::string& key) {
  const toml::node* node = find(key);
  if (node != nullptr && !node->is_boolean()) fail(key, "'" + key + "' must be true or false");
  return node != nullptr && node->as_boolean()->get();
}

int64_t Table::integer(const std::string& key) {
  const toml::node* node = find(key);
  if (node != nullptr && !node->is_integer()) fail(key, "'" + key + "' must be an integer");
  return node != nullptr ? node->as_integer()->get() : 0;
}

std::string Table::literal(const std::string& key, Form form) {
  const toml::node* node = node_of(key);
  return node != nullptr && node->is_integer() ? std::to_string(integer(key)) : string(key, form);
}

std::vector<std::string> Table::literals(const std::string& key, Form form) {
  const toml::node* node = node_of(key);
  return node != nullptr && node->is_integer() ? std::vector{literal(key, form)}
                                               : strings(key, form);
}

std::vector<Table> Table::tables(const std::string& key) {
  const toml::node* node = find(key);
  if (node == nullptr) return {};
  if (!node->is_array_of_tables()) fail(key, "write each '" + key + "' as [[" + key + "]]");
  std::vector<Table> tables;
  for (const toml::node& item : *node->as_array()) tables.emplace_back(*item.as_table(), file_);
  return tables;
}

Table Table::table(const std::string& key) {
  static const toml::table kEmpty;
  const toml::node* node = find(key);
  if (node != nullptr && !node->is_table()) fail(key, "'" + key + "' must be a table");
  return {node != nullptr ? *node->as_table() : kEmpty, file_};
}

std::vector<std::string> Table::keys(Form form) {
  std::vector<std::string> names;
  for (const auto& [key, value] : *table_) {
    names.emplace_back(key.str());
    check(names.back(), names.back(), form);
  }
  return names;
}

void Table::finish(std::initializer_list<const char*> required) const {
  for (const auto& [key, value] : *table_) {
    const std::string name(key.str());
    if (std::ranges::find(known_, name) == known_.end()) {
      fail(name, "unknown key '" + name + "'" + suggestion(name, known_));
    }
  }
  for (const std::string key : required) {
    if (!has(key)) fail(key, "the key '" + key + "' is missing");
  }
}

}  // namespace bindgen
