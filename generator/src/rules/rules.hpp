// What the rule files say about one library, as plain values. docs/rules.md describes the format.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rules/role.hpp"
#include "rules/rule.hpp"
#include "rules/style.hpp"

namespace bindgen {

inline constexpr int kRuleFormat = 1;

struct Header {
  std::string file;
  std::string cython;  // "include", "mirror" or "standalone".
  bool optional = false;
  std::vector<std::string> binds;  // Patterns for the headers that it includes.
};

// A distribution of the user's own, in place of cuda-bindings.
struct Package {
  std::string name;
  std::string version;
  std::string module;
};

// The fields of a status that is a struct.
struct StatusParts {
  std::string code;
  std::string detail;  // A second code,
  std::string when;    // which counts where the first is this.
};

struct Library : Rule {
  std::string name;
  std::string title;
  std::string soname;
  std::string finder;
  std::string companion;
  std::string dll;  // These two stand for `soname` and `companion` on Windows.
  std::string dll_companion;
  std::string install;
  std::string static_archive;
  std::string fallback_symbol;
  std::string per_thread_macro;
  std::string version_macro;
  std::string status;                  // Empty where the functions return none.
  std::vector<std::string> successes;  // Without any, the one success is zero.
  std::optional<StatusParts> status_parts;
  std::string sentinel;
  std::string invalid;      // The status that refuses an argument.
  std::string too_small;    // The status that asks for more room.
  std::string no_library;   // The statuses whose exceptions a missing library
  std::string no_function;  // and a missing function raise too.
  std::string describe;     // The function that gives a status's text.
  std::string since;        // The first release whose package has this library.
  std::string newest_wheel;
  std::string toolkit_extra;
  std::string machine;           // The only one for which there is a wheel.
  std::string version_function;  // It tells the CUDA version that the library in use is of.
  bool runs_on_host = false;     // It needs no GPU, so it stays real beside a fake one.
  bool by_symbol = false;
  bool exact_signatures = false;
  std::map<std::string, std::string> cython_imports;  // The module that has a header's types.
  std::vector<std::string> requirements;  // For pip: what holds the library and its headers.
  std::map<std::string, std::string> defines;
  std::vector<std::string> folders;  // Of headers that lie outside the toolkit.
  std::vector<std::string> preamble;
  std::vector<Header> headers;
  std::map<std::string, std::vector<std::string>> wheels;         // By the toolkit's major version.
  std::map<std::string, std::vector<std::string>> source_wheels;  // What it reads when it runs.
  std::map<std::string, std::string> aliases;
  // Further names for functions, under which the shared library answers even where the static one
  // is linked.
  std::map<std::string, std::string> from_shared;
  std::optional<Package> package;
};

struct FunctionRule : Rule {
  Patterns name;
  std::string skip;
  bool keep_gil = false;
  bool bare = false;
  bool returns_count = false;
  std::string answer;  // The status that means "no", or "*" where any is the function's value.
  std::string explained_by;   // The function that gives the log of a failure.
  std::string parameters;     // In C, for a function that the headers lack.
  std::string declared_with;  // The headers hide the function unless this macro is defined.
  std::string per_thread_symbol;
  std::vector<std::string> const_in_cython;
};

struct ParameterRule : Rule {
  Patterns function;
  Patterns name;
  Patterns type;  // Spelled without spaces. A star here is C's, and no wildcard.
  Role role = Role::Undecided;
  std::string count;
  std::string size_function;
  std::string element;
  std::string lifetime;
  std::string owner;
  std::string until;
  std::string pointer;
  std::string access;
  enum class Place { Any, Host, Device };
  std::optional<Place> place;
  std::string value;
  std::string initial;
  std::string item_sizes;
  std::string holds;
  std::string if_option;
  std::string filled;
  std::string slot;
  // Of an operand. Each is a choice of formulas, of which the first that fits the function counts.
  Patterns extent, typed_by, complex_with, stride, batch_stride, on_device;
  std::string type_enum;
  Patterns takes;
  Patterns gives;
  bool returned = false;
  bool optional = false;
  bool never_null = false;
  bool diagnostic = false;
  bool accepts_address = false;
  bool holds_gil = false;
  bool pitched = false;
  bool is_copied = false;
  bool terminated = false;
};

struct FieldRule : Rule {
  Patterns record;
  Patterns name;
  Patterns type;  // As for a parameter, with no length between an array's brackets.
  std::optional<FieldRole> role;
  std::string count;
  std::string room;
  std::string initial;
  std::string preset;
  std::string setter;
  bool sets_count = false;
  std::string when;
  std::string size;
  std::string pointer;
  std::string user_data;
  std::string element_of;
  bool is_written = false;
};

// For how long a function uses the memory that it is given.
struct MemoryRule : Rule {
  Patterns function;
  enum class Use {
    Queued,
    Launch,
    NewNode,
    Node,
    ExecutableNode,
    Registered,
    Release,
    Wait,
    Result,
    BeginGroup,
    EndGroup
  } use{};
  Patterns owners;
  Patterns stream;  // Formulas, as an operand's.
};

// A number that the bindings remember for a handle, since the library cannot be asked for it.
struct NoteRule : Rule {
  std::string name;
  Patterns function;
  Patterns owner;
  std::string value;
  std::string until;
};

// Which type of number each member of an enum stands for.
struct ElementRule : Rule {
  std::string enumeration;
  std::map<std::string, std::string> types;  // By a pattern of members.
};

struct ClassRule : Rule {
  Patterns name;
  std::string base;
  std::string borrowed_type;  // The headers lack this integer typedef, and `base` is its class.
  std::string initializer;    // The macro that gives a new struct's values.
  bool stream_protocol = false;
  std::optional<bool> array_like;
  enum class Holds { Own, Number, Stream, DeviceMemory } holds{};
};

struct ConstantRule : Rule {
  Patterns name;
  std::optional<int64_t> value;
  std::map<std::string, std::string> types;  // The constants that it becomes, with their C types.
};

// The type of the value that goes with an attribute or an option.
struct ValueRule : Rule {
  Patterns enumeration;
  Patterns name;
  std::string type;
  std::string type_after;  // The enumerator's comment gives the type after these words.
  std::string count;
  bool written = false;
};

// The words and phrases that inference takes as evidence. generator/rules/wording.toml explains
// them.
struct Wording {
  using Words = std::vector<std::string>;
  Words count_names, count_words, size_names, list_words, singular_words, listed_things;
  Words array_phrases, output_words, output_phrases, two_way_phrases, failure_phrases;
  Words asking_verbs, listing_verbs, exporting_verbs, making_verbs, setting_verbs, starting_verbs;
  Words creating_verbs, lending_verbs, destroying_verbs;
  Words uncounting_words;
  Words memory_words;
  Words device_phrases;
  Words scalar_words, tuple_words, type_words, status_words, installing_verbs;
  Words success_words, denying_words;
};

// Where several rules match, the last one wins.
struct Rules {
  Library library;
  std::vector<FunctionRule> functions;
  std::vector<ParameterRule> parameters;
  std::vector<FieldRule> fields;
  std::vector<MemoryRule> memory;
  std::vector<NoteRule> notes;
  std::vector<ElementRule> elements;
  std::map<std::string, std::string> formulas;
  std::vector<ClassRule> classes;
  std::vector<ConstantRule> constants;
  std::vector<ValueRule> values;
  Wording wording;
  std::vector<Style> styles;
  std::vector<SurfaceRule> surfaces;  // The first has the library's own name.
  std::vector<RenameRule> renames;
  std::vector<EnumRule> enums;
  std::vector<ArgumentRule> arguments;
  std::vector<Location> for_other_releases;
  std::vector<std::string> files;
};

struct RuleRequest {
  std::vector<std::string> defaults;  // Styles and wording, for every library.
  std::vector<std::string> files;     // The library's own, then those that add to it.
  std::string shipped;                // The folder in which an `include` is looked for last.
  std::string release;                // The toolkit's, such as "13.0".
};

Rules read_rules(const RuleRequest& request);

}  // namespace bindgen
