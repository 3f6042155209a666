// Reads rule files: their format, their includes, and which of their rules are for this release.

#include "rules/rules.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "rules/read.hpp"

namespace bindgen {
namespace {

constexpr int kMaxIncludeDepth = 8;
constexpr int kMaxBraces = 8;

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

std::vector<int> numbers_of(const std::string& release) {
  std::vector<int> numbers;
  for (const std::string& part : split(release, '.')) numbers.push_back(std::stoi(part));
  return numbers;
}

// "12" is every 12.x, "12.9" is that release, and "13.2+" is that one and all later ones.
bool is_for_release(Table& table, const std::string& release) {
  bool applies = !table.has("releases");
  for (std::string wanted : table.strings("releases")) {
    const bool and_later = wanted.ends_with('+');
    if (and_later) wanted.pop_back();
    check_release(table, "releases", wanted);
    if (release.empty()) continue;
    applies |= and_later ? numbers_of(release) >= numbers_of(wanted)
                         : (release + ".").starts_with(wanted + ".");
  }
  return applies;
}

class Reader {
 public:
  explicit Reader(const RuleRequest& request)
      : release_(request.release), shipped_(request.shipped) {
    for (const std::string& path : request.defaults) read_file(path, false, /*depth=*/1);
    rules.files.clear();
    for (const std::string& path : request.files) read_file(path, /*must_match=*/true, 0);
  }

  Rules rules;

 private:
  template <typename Kind>
  void read_all(std::vector<Table> tables, bool must_match, std::vector<Kind>& into) {
    for (Table& table : tables) {
      const bool applies = is_for_release(table, release_);
      Kind rule{{table.location(), must_match}};
      if constexpr (std::is_same_v<Kind, Style>) {
        read(table, rule, into);
      } else {
        read(table, rule);
      }
      if (applies) {
        into.push_back(std::move(rule));
      } else {
        rules.for_other_releases.push_back(rule.location);
      }
    }
  }

  // A file either describes a library, or names the one that it extends.
  void read_subject(Table& file) {
    const std::string extended = file.string("extends", Form::Identifier);
    Table library = file.table("library");
    if (file.has("library") && (file.has("extends") || !rules.library.name.empty())) {
      file.fail("library", "rules that extend a library have no [library] of their own");
    }
    if (file.has("library")) {
      SurfaceRule surface = read_main_surface(library);
      rules.library = read_library(library, release_);
      if (surface.module.empty()) surface.module = rules.library.name;
      rules.surfaces.insert(rules.surfaces.begin(), std::move(surface));
    }
    if (file.has("package")) {
      if (!file.has("library") && extended.empty())
        file.fail("package", "a [package] goes with a [library], or with 'extends'");
      rules.library.package = read_package(file.table("package"));
    }
    if (rules.library.name.empty()) rules.library.name = extended;
  }

  void read_file(const std::string& path, bool must_match, int depth) {
    const toml::table document = parse_file(path);
    Table file(document, path);
    check_format(file);
    rules.files.push_back(path);
    if (file.flag("many_releases")) must_match = false;
    for (const std::string& included : file.strings("include")) {
      if (depth == kMaxIncludeDepth) file.fail("include", "these files include each other");
      const std::filesystem::path beside = std::filesystem::path(path).parent_path() / included;
      const bool is_shipped = !exists(beside) && exists(shipped_ / included);
      read_file(is_shipped ? shipped_ / included : beside, must_match, depth + 1);
    }
    if (depth == 0) read_subject(file);
    if (file.has("library")) rules.library.must_match = must_match;
    Table wording = file.table("wording");
    read(wording, rules.wording);
    read_all(file.tables("function"), must_match, rules.functions);
    std::vector<Table> parameters = file.tables("parameter");
    apply_defaults(file.table("defaults"), parameters);
    read_all(std::move(parameters), must_match, rules.parameters);
    Table formulas = file.table("formulas");
    for (const std::string& name : formulas.keys(Form::Identifier))
      rules.formulas[name] = formulas.string(name);
    read_all(file.tables("note"), must_match, rules.notes);
    read_all(file.tables("element"), must_match, rules.elements);
    read_all(file.tables("field"), must_match, rules.fields);
    read_all(file.tables("memory"), must_match, rules.memory);
    read_all(file.tables("class"), must_match, rules.classes);
    read_all(file.tables("constant"), must_match, rules.constants);
    read_all(file.tables("value"), must_match, rules.values);
    read_all(file.tables("style"), must_match, rules.styles);
    read_all(file.tables("surface"), must_match, rules.surfaces);
    read_all(file.tables("rename"), must_match, rules.renames);
    read_all(file.tables("enum"), must_match, rules.enums);
    read_all(file.tables("argument"), must_match, rules.arguments);
    file.finish();
    if (rules.library.name.empty() && depth == 0) {
      file.fail("format", "a rule file needs a [library], or a line such as extends = \"driver\"");
    }
  }

  std::string release_;
  std::filesystem::path shipped_;
};

}  // namespace

Patterns read_patterns(Table& table, const std::string& key) {
  Patterns patterns;
  for (const std::string& pattern : table.strings(key)) {
    if (std::ranges::count(pattern, '{') > kMaxBraces) table.fail(key, "too many {} in a pattern");
    for (std::string& choice : expand_braces(pattern))
      patterns.choices.push_back(std::move(choice));
  }
  return patterns;
}

void check_release(const Table& table, const std::string& key, const std::string& text) {
  constexpr size_t kMaxDigits = 4;
  const std::vector<std::string> parts = split(text, '.');
  const auto is_number = [](const std::string& part) {
    return !part.empty() && part.size() <= kMaxDigits &&
           part.find_first_not_of("0123456789") == std::string::npos;
  };
  if (parts.size() > 2 || !std::ranges::all_of(parts, is_number)) {
    table.fail(key, "'" + text + "' is no release, such as \"13\" or \"12.4\"");
  }
}

Rules read_rules(const RuleRequest& request) { return std::move(Reader(request).rules); }

}  // namespace bindgen
