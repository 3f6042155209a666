// Reads the rules that are about Python.

#include "base/text.hpp"
#include "rules/read.hpp"

namespace bindgen {
namespace {

constexpr int kMaxStars = 3;

void read_surface_keys(Table& table, SurfaceRule& rule) {
  rule.style = table.string("style", Form::Identifier);
  rule.prefix = table.string("prefix", Form::Identifier);
  rule.constant_prefix = table.string("constant_prefix", Form::Identifier);
  rule.exception = table.string("exception", Form::DottedName);
  rule.checker = table.string("checker", Form::Identifier);
  rule.size_checker = table.string("size_checker", Form::Identifier);
  rule.message = table.string("message");
  rule.detail = table.string("detail", Form::Identifier);
  rule.detail_message = table.string("detail_message");
  if (rule.style.empty()) rule.style = rule.exception.empty() ? "status" : "raising";
}

void check_renaming(const Table& names, const std::string& old, std::string name) {
  const auto stars = std::ranges::count(old, '*');
  if (stars > kMaxStars || std::ranges::count(name, '*') > stars) {
    names.fail(old, "'" + old + "' and '" + name + "' have too many *");
  }
  std::ranges::replace(name, '*', '_');
  if (!is_identifier(name)) names.fail(old, "'" + old + "' must become an identifier");
}

}  // namespace

SurfaceRule read_main_surface(Table& table) {
  SurfaceRule rule{{table.location()}};
  rule.module = table.string("module", Form::DottedName);
  read_surface_keys(table, rule);
  return rule;
}

void read(Table& table, SurfaceRule& rule) {
  rule.module = table.string("module", Form::DottedName);
  read_surface_keys(table, rule);
  rule.shares_types = table.flag("shares_types");
  table.finish({"module"});
}

void read(Table& table, Style& style, const std::vector<Style>& earlier) {
  std::vector<std::string> known(earlier.size());
  std::ranges::transform(earlier, known.begin(), &Style::name);
  const std::string like = table.choice("like", known);
  for (const Style& other : earlier) {
    if (other.name != like) continue;
    style.choices = other.choices;
    style.renames = other.renames;
  }
  style.name = table.string("name", Form::Identifier);
  Choices& choices = style.choices;
  read_choice(table, "names", {"c", "snake_case"}, choices.names);
  read_choice(table, "errors", {"status", "raise", "raise_subclass"}, choices.errors);
  read_choice(table, "handles", {"class", "int"}, choices.handles);
  read_choice(table, "enums", {"member", "int"}, choices.enums);
  read_choice(table, "text", {"bytes", "returned_str", "str"}, choices.text);
  read_choice(table, "counts", {"explicit", "hidden"}, choices.counts);
  read_choice(table, "arrays", {"list", "memoryview"}, choices.arrays);
  read_choice(table, "structs", {"views", "records"}, choices.structs);
  read_choice(table, "buffers", {"lenient", "strict"}, choices.buffers);
  read_choice(table, "arguments", {"lenient", "checked"}, choices.arguments);
  for (Table& rename : table.tables("rename")) {
    read(rename, style.renames.emplace_back(RenameRule{{rename.location()}}));
  }
  table.finish({"name"});
  if (choices.structs == Choices::Structs::Records && choices.handles != Choices::Handles::Int) {
    table.fail("structs", "records hold plain numbers, so they need handles = \"int\"");
  }
  if (choices.arguments == Choices::Arguments::Checked &&
      choices.handles != Choices::Handles::Class) {
    table.fail("arguments", "only classes can be checked, so this needs handles = \"class\"");
  }
}

void read(Table& table, RenameRule& rule) {
  rule.surface = read_patterns(table, "surface");
  read_choice(table, "kind", {"function", "parameter", "class", "field", "member", "constant"},
              rule.kind);
  rule.within = read_patterns(table, "within");
  Table names = table.table("names");
  for (const std::string& old : names.keys(Form::Text)) {
    rule.names[old] = names.strings(old);
    for (const std::string& name : rule.names[old]) check_renaming(names, old, name);
  }
  table.finish({"kind", "names"});
}

void read(Table& table, EnumRule& rule) {
  rule.surface = read_patterns(table, "surface");
  rule.name = read_patterns(table, "name");
  rule.members = read_patterns(table, "members");
  rule.except = read_patterns(table, "except");
  rule.drop = table.string("drop", Form::Identifier);
  rule.also_drop = table.string("also_drop", Form::Identifier);
  rule.shows_name = table.flag("shows_name");
  table.finish();
  if (table.has("except")) table.finish({"members"});
  if (table.has("members")) {
    table.string("name", Form::Identifier);
    table.finish({"name"});
  }
}

void read(Table& table, ArgumentRule& rule) {
  rule.surface = read_patterns(table, "surface");
  rule.function = read_patterns(table, "function");
  rule.name = read_patterns(table, "name");
  rule.optional = table.flag("optional");
  rule.shown = table.flag("shown");
  rule.value = table.literal("value", Form::Identifier);
  rule.told_by = table.string("told_by", Form::Identifier);
  rule.if_empty = table.string("if_empty");
  rule.also_takes = table.string("also_takes", Form::Identifier);
  table.finish({"name"});
  if (table.has("value") && table.has("told_by")) {
    table.fail("told_by", "an argument has either a 'value' or a 'told_by'");
  }
}

}  // namespace bindgen
