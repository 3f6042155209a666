// One Python module over a C API: every decision about it, as plain values that templates print.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/context.hpp"
#include "surface/steps.hpp"

namespace bindgen::surface {

using Names = std::vector<std::string>;  // A name, and then its aliases.

// How one C value converts to and from Python.
struct Codec {
  enum class Kind {
    Signed,
    Unsigned,
    Float,
    Bool,
    Enum,
    Cell,
    Struct,
    Record,
    Address,
    Text,
    Bytes,
    Str
  };
  Kind kind = Kind::Unsigned;
  size_t size = 0;
  std::string name;     // Of the Python class, where there is one.
  std::string accepts;  // Python annotations.
  std::string returns;

  [[nodiscard]] std::string kind_name() const;
  [[nodiscard]] Code code() const;
};

struct Member {
  std::string name;
  std::string value;  // A decimal literal.
  int64_t bits = 0;
  std::string doc;
};

struct Enumeration {
  std::string name;
  std::string doc;
  bool is_signed = false;
  bool shows_name = false;  // In str() and format().
  uint32_t identity = 0;    // Equal for all names of one C enum.
  std::vector<Member> members;
};

struct Bits {
  unsigned width = 0;
  unsigned first = 0;
  bool is_signed = false;
};

// The field that holds another's length.
struct Counter {
  std::string name;
  size_t offset = 0;
  size_t size = 0;
  bool is_signed = false;
  bool is_set = false;  // By assigning the items.
};

struct Field {
  std::string name;
  std::string python_name;
  std::string role;  // The run-time library's, which follows from the C API's and the style.
  size_t offset = 0;
  size_t length = 0;
  Codec codec;
  std::string show;  // The function that makes the Python value of several items.
  std::optional<Counter> counter;
  std::string callback;  // The FieldCallback that it is a part of.
  std::string accepts;
  std::string returns;
  std::string doc;
  Bits bits;
};

struct InitialValue {
  size_t offset = 0;
  size_t size = 0;
  int64_t value = 0;
};

// A method that sets several lists and the count that they share.
struct Setter {
  std::string name;
  std::vector<Field> fields;
};

// A struct's function pointer that takes a Python callable, and the field for its user data.
struct FieldCallback {
  std::string name;  // Of its CallbackType.
  std::string c_type;
  size_t function_offset = 0;
  size_t data_offset = 0;
};

struct Class {
  std::string name;
  std::string c_name;
  enum class Kind { Handle, Signed, Unsigned, Struct, Record, RecordArray } kind = Kind::Struct;
  std::string base;
  std::string base_module;  // Where another library holds the base.
  std::string cython_name;
  std::string manner;  // Which of the run-time library's functions makes it.
  std::string layout;  // Of a struct: the class that has its fields.
  std::string stub_base;
  std::string stub_constructor;  // Its parameters before the fields, where it has one of its own.
  uint32_t identity = 0;         // Equal for the cells that stand for one kind of thing.
  ClassRule::Holds holds{};
  bool is_cell = false;
  bool has_index = false;
  bool has_own_layout = false;  // So no class derives from both this one and another.
  std::string constructor;      // Its parameters, for the docstring.
  std::string dtype;            // The module's name for its NumPy dtype.
  size_t size = 0;
  size_t alignment = 1;
  bool is_function_pointer = false;
  bool borrowed = false;  // It is its base, and no attribute of this module.
  bool stream_protocol = false;
  bool deprecated = false;
  std::vector<Field> fields;  // Those of a typedef are inherited.
  std::vector<InitialValue> initial;
  std::vector<InitialValue> presets;
  std::vector<Setter> setters;
  Steps inspection;  // Shows an inspector each list and buffer that the library would read.
  std::optional<FieldCallback> callback;
  std::string doc;
};

struct Constant {
  std::string name;
  std::string value;
};

// A constant that is read from the library at its first use.
struct Variable {
  std::string name;
  std::string symbol;
  Codec codec;
};

struct Value {
  api::Value c;
  Codec codec;
};

struct ValueTable {
  std::string name;
  std::string enumeration;  // Its Python class.
  std::vector<Value> values;
};

struct CallbackArgument {
  api::CallbackArgument::Form form;
  Codec codec;
};

struct CallbackType {
  std::string name;
  api::Lifetime::Kind lifetime;
  bool holds_gil = false;
  std::vector<CallbackArgument> arguments;
  std::optional<Codec> result;
};

struct Exception {
  std::string name;
  std::string base;  // Empty for the one that the others derive from.
  int64_t status = 0;
  std::string doc;  // Empty for a class that the package has already.
};

struct Argument {
  std::string name;
  Names aliases;
  std::string parameter;  // The C parameter that it goes to,
  std::string field;      // and the field there, if it is only one,
  std::string owner;      // with its class.
  std::string accepts;
  std::string default_value;
  std::optional<Codec> codec;
  bool accepts_address = false;  // In place of a text or a list.
  std::string doc;
};

struct Result {
  std::string name;
  std::string parameter;  // Empty for what the function itself returns.
  std::string returns;
  std::string doc;
};

struct Function {
  std::string name;  // In C, or that of a helper which calls no library.
  std::string python_name;
  Names aliases;
  bool deprecated = false;
  bool keep_gil = false;
  std::vector<Argument> arguments;
  std::vector<Result> results;
  std::string annotation;
  std::string raises;
  std::string summary;
  std::string details;
  std::string group;
  std::string wrapper;  // Its name in C++. With no steps, it is that of another surface.
  Steps steps;
};

// A class, an enum, an exception or a dtype.
struct Attribute {
  std::string name;
  std::string maker;
  std::string descriptor;
  std::string alias_of;
};

// How a failure is raised.
struct Raising {
  std::string table;  // The name in C++ of its exceptions.
  std::string message;
  int64_t no_library = 0;  // The statuses for what the loader does not find.
  int64_t no_function = 0;
  std::string detail;  // The attribute for a status's second code,
  std::string detail_keyword;
  std::string detail_enum;
  std::string detail_message;
};

struct Surface {
  std::string module;
  std::string style;
  std::string status_enum;
  std::string describe;  // The function whose text an exception has.
  std::optional<Raising> raising;
  bool checks_arguments = false;
  bool uses_driver = false;  // Its extension module calls the CUDA driver on its own.
  std::vector<Enumeration> enums;
  std::vector<Class> classes;
  std::vector<Constant> constants;
  std::vector<Variable> variables;
  std::vector<ValueTable> value_tables;
  std::vector<CallbackType> callback_types;
  std::vector<Exception> exceptions;
  std::vector<Function> functions;
  std::vector<Attribute> attributes;
  Names exports;
  Names stub_bases;
  Names base_modules;
  Names native_handles;  // The classes that stand for an object of the toolkit's own APIs.
  // Further modules that have this one's classes, and so live in its extension module.
  std::vector<Surface> guests;
  Names shared_names;  // Of a guest, what it exports of its host's.
};

std::vector<Surface> plan_surfaces(Context& context, const api::Api& api);

}  // namespace bindgen::surface
