#include "rules/rules.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "rules/table.hpp"

namespace bindgen {
namespace {

constexpr int kMaxIncludeDepth = 8;
constexpr int kMaxBraces = 8;

Patterns read_patterns(Table& table, const std::string& key) {
  Patterns patterns;
  for (const std::string& pattern : table.strings(key)) {
    if (std::ranges::count(pattern, '{') > kMaxBraces) table.fail(key, "too many {} in a pattern");
    for (std::string& choice : expand_braces(pattern))
      patterns.choices.push_back(std::move(choice));
  }
  return patterns;
}

template <typename Enumeration, size_t Count>
std::optional<Enumeration> read_role(Table& table,
                                     const std::array<std::string_view, Count>& names) {
  const std::string name = table.choice("role", {names.begin(), names.end()});
  if (name.empty()) return std::nullopt;
  return static_cast<Enumeration>(std::ranges::find(names, name) - names.begin());
}

std::map<std::string, std::string> read_names(Table table, Form key_form) {
  std::map<std::string, std::string> names;
  for (const auto& key : table.keys(key_form)) names[key] = table.string(key, Form::DottedName);
  return names;
}

Header read_header(Table& table) {
  Header header{table.string("file", Form::FileName),
                table.choice("cython", {"include", "mirror", "standalone"}),
                table.flag("optional")};
  if (header.cython.empty()) header.cython = "include";
  table.finish({"file"});
  return header;
}

bool is_release(const std::string& text) {
  const std::vector<std::string> parts = split(text, '.');
  return parts.size() <= 2 && std::ranges::all_of(parts, [](const std::string& part) {
           return !part.empty() && part.find_first_not_of("0123456789") == std::string::npos;
         });
}

Library read_library(Table table) {
  Library library{{table.location()}};
  library.name = table.string("name", Form::Identifier);
  library.title = table.string("title");
  library.soname = table.string("soname", Form::FileName);
  library.finder = table.string("finder", Form::Identifier);
  library.install = table.string("install");
  library.static_archive = table.string("static_archive", Form::FileName);
  library.fallback_symbol = table.string("fallback_symbol", Form::FileName);
  library.per_thread_macro = table.string("per_thread_macro", Form::Identifier);
  library.version_macro = table.string("version_macro", Form::Identifier);
  library.status = table.string("status", Form::Identifier);
  library.sentinel = table.literal("sentinel", Form::Identifier);
  library.prefix = table.string("prefix", Form::Identifier);
  library.exception = table.string("exception", Form::Identifier);
  library.preamble = table.strings("preamble", Form::FileName);
  for (Table& header : table.tables("headers")) library.headers.push_back(read_header(header));
  Table wheels = table.table("wheels");
  for (const std::string& major : wheels.keys(Form::FileName)) {
    if (!is_release(major)) {
      wheels.fail(major, "'" + major + "' is no release, such as 13 or \"12.4\"");
    }
    library.wheels[major] = wheels.strings(major, Form::FileName);
  }
  library.aliases = read_names(table.table("aliases"), Form::DottedName);
  library.from_shared = read_names(table.table("from_shared"), Form::Identifier);
  table.finish({"name", "title", "soname", "status", "sentinel", "headers"});
  return library;
}

void read(Table& table, FunctionRule& rule) {
  rule.name = read_patterns(table, "name");
  rule.skip = table.string("skip");
  rule.keep_gil = table.flag("keep_gil");
  rule.bare = table.flag("bare");
  table.finish({"name"});
}

// A key that its role does not read would look like a check that is in fact not made.
void refuse_idle_keys(const Table& table, Role role) {
  using enum Role;
  static const std::map<std::string, std::vector<Role>> kReaders{
      {"count", {Address, Array, TextResult, ArrayResult, LentArray, TypedResult, TypedResults}},
      {"size_function", {Array, OutputBuffer, TextResult, ArrayResult}},
      {"element", {StructPointer, Reference, ByValue, Array, InOut, Result, ArrayResult}},
      {"optional", {Array}},
      {"never_null", {Array}},
      {"accepts_address", {Array}},
      {"diagnostic", {Result}},
      {"lifetime", {Callback, OptionValues}},
      {"owner", {Callback, OptionValues}},
      {"until", {Callback, OptionValues}},
      {"keeper", {Callback}},
      {"holds_gil", {Callback}}};
  for (const auto& [key, roles] : kReaders) {
    if (!table.has(key) || std::ranges::find(roles, role) != roles.end()) continue;
    table.fail(key, "the role '" + std::string(name_of(role)) + "' takes no '" + key + "'");
  }
}

void read(Table& table, ParameterRule& rule) {
  rule.function = read_patterns(table, "function");
  rule.name = read_patterns(table, "name");
  rule.type = read_patterns(table, "type");
  for (std::string& type : rule.type.choices) std::erase(type, ' ');
  rule.role = read_role<Role>(table, kRoleNames).value_or(Role::Undecided);
  rule.count = table.literal("count", Form::Text);
  rule.size_function = table.string("size_function", Form::Identifier);
  rule.element = table.string("element");
  rule.lifetime = table.choice("lifetime", {"call", "once", "stream", "until"});
  rule.owner = table.string("owner", Form::Identifier);
  rule.until = table.string("until", Form::Identifier);
  rule.keeper = table.string("keeper", Form::DottedName);
  rule.optional = table.flag("optional");
  rule.never_null = table.flag("never_null");
  rule.diagnostic = table.flag("diagnostic");
  rule.accepts_address = table.flag("accepts_address");
  rule.holds_gil = table.flag("holds_gil");
  table.finish({"name", "role"});
  refuse_idle_keys(table, rule.role);
  if (rule.lifetime == "stream") table.finish({"owner", "keeper"});
  if (rule.lifetime == "until") table.finish({"owner", "until"});
}

void read(Table& table, FieldRule& rule) {
  rule.record = read_patterns(table, "struct");
  rule.name = read_patterns(table, "name");
  rule.role = read_role<FieldRole>(table, kFieldRoleNames);
  rule.count = table.string("count", Form::Identifier);
  rule.initial = table.integer("initial");
  table.finish({"name"});
}

void read(Table& table, ClassRule& rule) {
  rule.name = read_patterns(table, "name");
  rule.base = table.string("base", Form::DottedName);
  rule.borrowed_type = table.string("borrowed_type");
  rule.stream_protocol = table.flag("stream_protocol");
  table.finish({"name"});
  if (table.has("borrowed_type")) {
    table.string("name", Form::Identifier);
    table.finish({"base"});
  }
  if (table.has("base") && !contains(rule.base, ".")) {
    table.fail("base", "'base' must name a module and a class, as in 'module.Class'");
  }
}

void read(Table& table, ConstantRule& rule) {
  rule.name = read_patterns(table, "name");
  rule.value = table.integer("value");
  table.finish({"name", "value"});
}

void read(Table& table, ValueRule& rule) {
  rule.enumeration = read_patterns(table, "enum");
  rule.name = read_patterns(table, "name");
  rule.type = table.string("type");
  rule.type_after = table.string("type_after");
  rule.count = table.string("count", Form::Identifier);
  rule.written = table.flag("written");
  table.finish({"enum", rule.type_after.empty() ? "type" : "type_after"});
}

template <typename Kind>
void read_all(std::vector<Table> tables, bool must_match, std::vector<Kind>& rules) {
  for (Table& table : tables) read(table, rules.emplace_back(Kind{{table.location(), must_match}}));
}

toml::table parse_file(const std::string& path) {
  const std::ifstream stream(path, std::ios::binary);
  if (!stream || std::filesystem::is_directory(path)) {
    throw Error("cannot read the rule file " + path);
  }
  std::ostringstream text;
  text << stream.rdbuf();
  try {
    return toml::parse(text.str(), path);
  } catch (const toml::parse_error& error) {
    throw Error({path, error.source().begin.line}, std::string(error.description()));
  }
}

void check_format(Table& file) {
  const std::string wanted = "format = " + std::to_string(kRuleFormat);
  if (!file.has("format")) file.fail("format", "a rule file starts with '" + wanted + "'");
  if (const int64_t format = file.integer("format"); format != kRuleFormat) {
    file.fail("format", "this cuda-bindgen reads '" + wanted + "', not " + std::to_string(format));
  }
}

// A file either describes a library, or names the one that it extends.
void read_subject(Table& file, Rules& rules) {
  const std::string extended = file.string("extends", Form::Identifier);
  const Table library = file.table("library");
  if (file.has("library") && (file.has("extends") || !rules.library.name.empty())) {
    file.fail("library", "rules that extend a library have no [library] of their own");
  }
  if (file.has("library")) rules.library = read_library(library);
  if (rules.library.name.empty()) rules.library.name = extended;
}

void read_file(const std::string& path, bool must_match, int depth, Rules& rules) {
  const toml::table document = parse_file(path);
  Table file(document, path);
  check_format(file);
  if (file.flag("many_releases")) must_match = false;
  for (const std::string& included : file.strings("include")) {
    if (depth == kMaxIncludeDepth) file.fail("include", "these files include each other");
    read_file(std::filesystem::path(path).parent_path() / included, must_match, depth + 1, rules);
  }
  if (depth == 0) read_subject(file, rules);
  read_all(file.tables("function"), must_match, rules.functions);
  read_all(file.tables("parameter"), must_match, rules.parameters);
  read_all(file.tables("field"), must_match, rules.fields);
  read_all(file.tables("class"), must_match, rules.classes);
  read_all(file.tables("constant"), must_match, rules.constants);
  read_all(file.tables("value"), must_match, rules.values);
  file.finish();
  if (rules.library.name.empty() && depth == 0) {
    file.fail("format", "a rule file needs a [library], or a line such as extends = \"driver\"");
  }
}

}  // namespace

bool Patterns::match(const std::string& name) const {
  return choices.empty() ||
         std::ranges::any_of(choices, [&](const auto& choice) { return matches(choice, name); });
}

bool Patterns::names_exactly(const std::string& name) const {
  return std::ranges::find(choices, name) != choices.end();
}

Rules read_rules(const std::vector<std::string>& paths) {
  Rules rules;
  for (const std::string& path : paths) read_file(path, /*must_match=*/true, 0, rules);
  return rules;
}

}  // namespace bindgen
