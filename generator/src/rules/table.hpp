// Reads typed values from one TOML table, and refuses the keys that nobody asked for.
#pragma once

#include <toml++/toml.h>

#include <map>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace bindgen {

// What a string may hold. All but free text ends up in generated code, so it is checked here.
enum class Form { Text, Identifier, DottedName, FileName };

class Table {
 public:
  Table(const toml::table& table, std::string file) : table_(&table), file_(std::move(file)) {}

  [[nodiscard]] Location location() const;
  [[nodiscard]] bool has(const std::string& key) const { return node_of(key) != nullptr; }
  [[nodiscard]] bool has_table(const std::string& key) const {
    return table_->get_as<toml::table>(key) != nullptr;
  }

  // The keys of `other` then stand in for those that this table lacks.
  void fall_back_on(const Table& other) { defaults_ = other.table_; }

  std::string string(const std::string& key, Form form = Form::Text);
  // One string, or an array of them.
  std::vector<std::string> strings(const std::string& key, Form form = Form::Text);
  std::string choice(const std::string& key, const std::vector<std::string>& choices);
  bool flag(const std::string& key);
  int64_t integer(const std::string& key);
  // An integer, or a string.
  std::string literal(const std::string& key, Form form);
  // One such, or an array of them.
  std::vector<std::string> literals(const std::string& key, Form form);
  std::vector<Table> tables(const std::string& key);
  Table table(const std::string& key);
  std::vector<std::string> keys(Form form);

  // Reports a misspelt key first, since that is the usual cause of a missing one.
  void finish(std::initializer_list<const char*> required = {}) const;
  [[noreturn]] void fail(const std::string& key, const std::string& message) const;

 private:
  [[nodiscard]] const toml::node* node_of(const std::string& key) const;
  const toml::node* find(const std::string& key);
  void check(const std::string& key, const std::string& value, Form form) const;

  const toml::table* table_;
  const toml::table* defaults_ = nullptr;
  std::string file_;
  std::vector<std::string> known_;
};

}  // namespace bindgen
