// Reads the [library], [package] and [wording] tables.

#include <regex>

#include "base/text.hpp"
#include "rules/read.hpp"

namespace bindgen {
namespace {

std::map<std::string, std::string> read_names(Table table, Form key_form) {
  std::map<std::string, std::string> names;
  for (const auto& key : table.keys(key_form)) names[key] = table.string(key, Form::DottedName);
  return names;
}

Header read_header(Table& table) {
  Header header{table.string("file", Form::FileName),
                table.choice("cython", {"include", "mirror", "standalone"}), table.flag("optional"),
                read_patterns(table, "binds").choices};
  if (header.cython.empty()) header.cython = "include";
  table.finish({"file"});
  return header;
}

// Where no release is asked for, any of them will do.
std::string read_file_name(Table& table, const std::string& key, const std::string& release) {
  if (!table.has_table(key)) return table.string(key, Form::FileName);
  Table by_major = table.table(key);
  std::string found;
  for (const std::string& major : by_major.keys(Form::FileName)) {
    const std::string name = by_major.string(major, Form::FileName);
    if (release.empty() || release.starts_with(major + ".")) found = name;
  }
  if (found.empty()) table.fail(key, "'" + key + "' has no entry for CUDA " + release);
  return found;
}

std::map<std::string, std::string> read_defines(Table table) {
  std::map<std::string, std::string> defines;
  for (const std::string& name : table.keys(Form::Identifier)) {
    defines[name] = table.literal(name, Form::Text);
    if (defines[name].find_first_of("\\\n\r") != kNowhere || contains(defines[name], "\"\"\""))
      table.fail(name, "a definition must be one line, with no backslash");
  }
  return defines;
}

StatusParts read_status_parts(Table table) {
  StatusParts parts{table.string("code", Form::Identifier),
                    table.string("detail", Form::Identifier),
                    table.string("when", Form::Identifier)};
  table.finish({"code", "detail", "when"});
  return parts;
}

}  // namespace

Library read_library(Table& table, const std::string& release) {
  Library library{{table.location()}};
  library.name = table.string("name", Form::Identifier);
  library.title = table.string("title");
  library.soname = read_file_name(table, "soname", release);
  library.finder = table.string("finder", Form::Identifier);
  library.companion = table.string("companion");
  library.dll = read_file_name(table, "dll", release);
  library.dll_companion = table.string("dll_companion");
  library.install = table.string("install");
  library.static_archive = table.string("static_archive", Form::FileName);
  library.fallback_symbol = table.string("fallback_symbol", Form::FileName);
  library.per_thread_macro = table.string("per_thread_macro", Form::Identifier);
  library.version_macro = table.string("version_macro", Form::Identifier);
  library.status = table.string("status", Form::Identifier);
  library.successes = table.literals("success", Form::Identifier);
  library.folders = table.strings("folders");
  library.defines = read_defines(table.table("defines"));
  library.requirements = table.strings("requirements");
  for (const std::string& each : library.requirements) {
    if (each.starts_with('-') || each.find_first_of("\"\\\n") != kNowhere)
      table.fail("requirements", "'" + each + "' is no requirement that pip can read");
  }
  if (const Table parts = table.table("status_parts"); table.has("status_parts")) {
    library.status_parts = read_status_parts(parts);
  }
  library.sentinel = table.literal("sentinel", Form::Identifier);
  library.invalid = table.string("invalid", Form::Identifier);
  library.too_small = table.string("too_small", Form::Identifier);
  library.no_library = table.string("no_library", Form::Identifier);
  library.no_function = table.string("no_function", Form::Identifier);
  library.describe = table.string("describe", Form::Identifier);
  library.newest_wheel = table.string("newest_wheel", Form::FileName);
  library.toolkit_extra = table.string("toolkit_extra", Form::Identifier);
  library.machine = table.string("machine", Form::Identifier);
  library.exact_signatures = table.flag("exact_signatures");
  library.cython_imports = read_names(table.table("cython_imports"), Form::FileName);
  library.version_function = table.string("version_function", Form::Identifier);
  library.runs_on_host = table.flag("runs_on_host");
  library.by_symbol = table.flag("by_symbol");
  library.since = table.string("since");
  if (table.has("since")) check_release(table, "since", library.since);
  library.preamble = table.strings("preamble", Form::FileName);
  for (Table& header : table.tables("headers")) library.headers.push_back(read_header(header));
  Table wheels = table.table("wheels");
  for (const std::string& major : wheels.keys(Form::FileName)) {
    check_release(wheels, major, major);
    library.wheels[major] = wheels.strings(major, Form::FileName);
  }
  Table sources = table.table("source_wheels");
  for (const std::string& major : sources.keys(Form::FileName))
    library.source_wheels[major] = sources.strings(major, Form::FileName);
  library.aliases = read_names(table.table("aliases"), Form::DottedName);
  library.from_shared = read_names(table.table("from_shared"), Form::Identifier);
  table.finish({"name", "title", "headers"});
  for (const char* key :
       {"status_parts", "sentinel", "success", "invalid", "too_small", "describe"}) {
    if (table.has(key)) table.finish({"status"});
  }
  return library;
}

Package read_package(Table table) {
  Package package{table.string("name"), table.string("version"),
                  table.string("import", Form::DottedName)};
  table.finish({"name", "version", "import"});
  const auto require = [&](const char* key, const std::string& text, const char* pattern,
                           const std::string& form) {
    constexpr size_t kLongest = 100;
    if (text.size() > kLongest || !std::regex_match(text, std::regex(pattern)))
      table.fail(key, "'" + text + "' is no " + form);
  };
  require("name", package.name, "[A-Za-z0-9]+([-_.][A-Za-z0-9]+)*",
          "name of a distribution, such as \"my-cublas\"");
  require("version", package.version, R"((0|[1-9]\d*)(\.(0|[1-9]\d*))*)",
          "version of plain integers, such as \"1.0\"");
  return package;
}

void read(Table& table, Wording& wording) {
  const auto add = [&](const char* key, Wording::Words& into) {
    for (const std::string& word : table.strings(key)) into.push_back(join(words(word), " "));
  };
  add("count_names", wording.count_names);
  add("count_words", wording.count_words);
  add("size_names", wording.size_names);
  add("uncounting_words", wording.uncounting_words);
  add("memory_words", wording.memory_words);
  add("device_phrases", wording.device_phrases);
  add("list_words", wording.list_words);
  add("scalar_words", wording.scalar_words);
  add("tuple_words", wording.tuple_words);
  add("type_words", wording.type_words);
  add("status_words", wording.status_words);
  add("success_words", wording.success_words);
  add("denying_words", wording.denying_words);
  add("singular_words", wording.singular_words);
  add("listed_things", wording.listed_things);
  add("array_phrases", wording.array_phrases);
  add("output_words", wording.output_words);
  add("output_phrases", wording.output_phrases);
  add("two_way_phrases", wording.two_way_phrases);
  add("failure_phrases", wording.failure_phrases);
  add("asking_verbs", wording.asking_verbs);
  add("listing_verbs", wording.listing_verbs);
  add("exporting_verbs", wording.exporting_verbs);
  add("making_verbs", wording.making_verbs);
  add("creating_verbs", wording.creating_verbs);
  add("lending_verbs", wording.lending_verbs);
  add("destroying_verbs", wording.destroying_verbs);
  add("setting_verbs", wording.setting_verbs);
  add("installing_verbs", wording.installing_verbs);
  add("starting_verbs", wording.starting_verbs);
  table.finish();
}

}  // namespace bindgen
