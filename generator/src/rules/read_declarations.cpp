// Reads the rules that are about the headers' declarations.

#include "base/text.hpp"
#include "rules/read.hpp"

namespace bindgen {
namespace {

Patterns read_types(Table& table) {
  Patterns types = read_patterns(table, "type");
  for (std::string& type : types.choices) {
    for (const char* keyword : {"struct ", "union ", "enum "})
      type = replace_all(type, keyword, "");
    std::erase(type, ' ');
  }
  return types;
}

// A key that its role does not read would look like a check that is in fact not made.
void refuse_idle_keys(Table& table, Role role) {
  const std::vector<std::string> own = split(info_of(role).keys, ' ');
  for (const std::string& key : table.keys(Form::Text)) {
    if (is_any_of(key, {"function", "name", "type", "role", "releases"})) continue;
    if (std::ranges::find(own, key) != own.end()) continue;
    table.fail(key, "the role '" + std::string(name_of(role)) + "' takes no '" + key + "'");
  }
}

// Such a rule would look as if memory were kept, and the call would let go of it.
void refuse_idle_lifetime(const Table& table, const ParameterRule& rule) {
  if (table.has("until") && !is_any_of(rule.lifetime, {"", "until"}))
    table.fail("until", "the lifetime '" + rule.lifetime + "' takes no 'until'");
  if (rule.role == Role::Callback) return;
  if (!is_any_of(rule.lifetime, {"", "call", "until"})) {
    table.fail("lifetime", "only a callback has the lifetime '" + rule.lifetime +
                               "'; to keep memory, write 'until' or a [[memory]] rule");
  }
  if (table.has("owner")) table.finish({"until"});
}

Patterns read_formulas(Table& table, const std::string& key) {
  const bool is_plain = table.has(key) && table.literals(key, Form::Text).size() == 1 &&
                        !contains(table.literals(key, Form::Text)[0], "{");
  return is_plain ? Patterns{table.literals(key, Form::Text)} : read_patterns(table, key);
}

}  // namespace

void apply_defaults(Table defaults, std::vector<Table>& parameters) {
  for (const std::string& name : defaults.keys(Form::Identifier)) {
    const auto* role = std::ranges::find(kRoles, name, &RoleInfo::name);
    if (role == kRoles.end()) defaults.fail(name, "there is no role '" + name + "'");
    Table keys = defaults.table(name);
    refuse_idle_keys(keys, static_cast<Role>(role - kRoles.begin()));
    for (Table& parameter : parameters) {
      if (parameter.string("role") == name) parameter.fall_back_on(keys);
    }
  }
}

void read(Table& table, FunctionRule& rule) {
  rule.name = read_patterns(table, "name");
  rule.skip = table.string("skip");
  rule.keep_gil = table.flag("keep_gil");
  rule.bare = table.flag("bare");
  rule.returns_count = table.flag("returns_count");
  rule.answer = table.string("answer");
  rule.explained_by = table.string("explained_by", Form::Identifier);
  rule.declared_with = table.string("declared_with", Form::Identifier);
  rule.per_thread_symbol = table.string("per_thread_symbol", Form::Identifier);
  rule.const_in_cython = table.strings("const_in_cython", Form::Identifier);
  rule.parameters = table.string("parameters");
  if (table.has("parameters")) {
    table.string("name", Form::Identifier);
    const auto is_plain = [](char each) {
      return is_word_character(each) || contains(" *,", {&each, 1});
    };
    if (!std::ranges::all_of(rule.parameters, is_plain)) {
      table.fail("parameters", "'parameters' may hold only names, '*' and ','");
    }
  }
  if (table.has("per_thread_symbol")) table.finish({"declared_with"});
  table.finish({"name"});
}

void read(Table& table, ParameterRule& rule) {
  rule.function = read_patterns(table, "function");
  rule.name = read_patterns(table, "name");
  rule.type = read_types(table);
  std::vector<std::string> roles(kRoles.size());
  std::ranges::transform(kRoles, roles.begin(), &RoleInfo::name);
  read_choice(table, "role", roles, rule.role);
  if (rule.role == Role::Tensor || rule.role == Role::Scalar) {
    rule.extent = read_formulas(table, "count");
  } else {
    rule.count = table.literal("count", Form::Text);
  }
  rule.typed_by = read_formulas(table, "typed_by");
  rule.complex_with = read_formulas(table, "complex_with");
  rule.stride = read_formulas(table, "stride");
  rule.batch_stride = read_formulas(table, "batch_stride");
  rule.on_device = read_formulas(table, "on_device");
  rule.type_enum = table.string("type_enum", Form::Identifier);
  rule.slot = table.string("slot", Form::Identifier);
  rule.filled = table.string("filled", Form::Identifier);
  rule.size_function = table.string("size_function", Form::Identifier);
  rule.element = table.string("element");
  rule.lifetime = table.choice("lifetime", {"call", "once", "stream", "until", "replaced"});
  rule.owner = table.string("owner", Form::Identifier);
  rule.until = table.string("until", Form::Identifier);
  table.string("keeper", Form::DottedName);  // Format 1 has this key, which nothing needs.
  rule.pointer = table.string("pointer", Form::Identifier);
  rule.access = table.choice("access", {"read", "write"});
  if (table.has("place"))
    read_choice(table, "place", {"any", "host", "device"}, rule.place.emplace());
  rule.value = table.literal("value", Form::Text);
  rule.initial = table.literal("initial", Form::Text);
  rule.item_sizes = table.string("item_sizes", Form::Identifier);
  rule.holds = table.choice("holds", {"text", "bytes"});
  rule.if_option = table.string("if_option", Form::Identifier);
  rule.is_copied = table.flag("is_copied");
  rule.terminated = table.flag("terminated");
  rule.pitched = table.flag("pitched");
  rule.takes = read_patterns(table, "takes");
  rule.gives = read_patterns(table, "gives");
  rule.returned = table.flag("returned");
  rule.optional = table.flag("optional");
  rule.never_null = table.flag("never_null");
  rule.diagnostic = table.flag("diagnostic");
  rule.accepts_address = table.flag("accepts_address");
  rule.holds_gil = table.flag("holds_gil");
  table.finish({"name", "role"});
  refuse_idle_keys(table, rule.role);
  if (rule.role == Role::Constant) table.finish({"value"});
  if (rule.lifetime == "stream") table.finish({"owner"});
  if (rule.role == Role::Struct && (table.has("pointer") || table.has("count")))
    table.finish({"pointer", "count"});
  if (rule.is_copied) table.finish({"count"});
  if (table.has("slot")) table.finish({"until"});
  if (table.has("if_option")) table.finish({"until"});
  if (rule.lifetime == "until" || table.has("until")) table.finish({"owner", "until"});
  refuse_idle_lifetime(table, rule);
}

void read(Table& table, FieldRule& rule) {
  rule.record = read_patterns(table, "struct");
  rule.name = read_patterns(table, "name");
  rule.type = read_types(table);
  FieldRole role{};
  read_choice(table, "role", {kFieldRoleNames.begin(), kFieldRoleNames.end()}, role);
  if (table.has("role")) rule.role = role;
  rule.count = table.string("count", Form::Identifier);
  rule.room = table.string("room", Form::Identifier);
  rule.initial = table.literal("initial", Form::Text);
  rule.preset = table.literal("preset", Form::Text);
  rule.setter = table.string("setter", Form::Identifier);
  rule.sets_count = table.flag("sets_count");
  rule.when = table.string("when");
  rule.size = table.string("size");
  rule.pointer = table.string("pointer", Form::DottedName);
  rule.user_data = table.string("user_data", Form::Identifier);
  rule.element_of = table.string("element_of", Form::DottedName);
  rule.is_written = table.choice("access", {"read", "write"}) == "write";
  if (table.has("pointer") || table.has("access") || table.has("element_of"))
    table.finish({"size"});
  if (table.has("setter") || table.has("sets_count") || table.has("room")) table.finish({"count"});
  table.finish({"name"});
}

void read(Table& table, MemoryRule& rule) {
  rule.function = read_patterns(table, "function");
  read_choice(table, "use",
              {"queued", "launch", "new_node", "node", "executable_node", "registered", "release",
               "wait", "result", "begin_group", "end_group"},
              rule.use);
  rule.owners = read_patterns(table, "owners");
  rule.stream = read_formulas(table, "stream");
  table.finish({"function", "use"});
  if (table.has("stream") && (table.has("owners") || rule.use != MemoryRule::Use::Queued))
    table.fail("stream", "a 'stream' goes with use = \"queued\", in place of 'owners'");
}

void read(Table& table, NoteRule& rule) {
  rule.name = table.string("name", Form::Identifier);
  rule.function = read_patterns(table, "function");
  rule.owner = read_patterns(table, "owner");
  rule.value = table.literal("value", Form::Text);
  rule.until = table.string("until", Form::Identifier);
  table.finish({"name", "function", "owner", "value", "until"});
}

void read(Table& table, ElementRule& rule) {
  rule.enumeration = table.string("enum", Form::Identifier);
  Table types = table.table("types");
  for (const std::string& members : types.keys(Form::Text))
    rule.types[members] = types.string(members, Form::Identifier);
  table.finish({"enum", "types"});
}

void read(Table& table, ClassRule& rule) {
  rule.name = read_patterns(table, "name");
  rule.base = table.string("base", Form::DottedName);
  rule.borrowed_type = table.string("borrowed_type");
  rule.initializer = table.string("initializer", Form::Identifier);
  rule.stream_protocol = table.flag("stream_protocol");
  if (const bool flag = table.flag("array_like"); table.has("array_like")) rule.array_like = flag;
  read_choice(table, "holds", {"own", "number", "stream", "device_memory"}, rule.holds);
  table.finish({"name"});
  if (table.has("initializer")) table.string("name", Form::Identifier);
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
  if (const int64_t value = table.integer("value"); table.has("value")) rule.value = value;
  Table types = table.table("types");
  for (const std::string& name : types.keys(Form::Identifier))
    rule.types[name] = types.string(name);
  table.finish({"name", rule.types.empty() ? "value" : "types"});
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

}  // namespace bindgen
