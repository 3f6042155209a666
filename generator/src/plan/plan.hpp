// The second stage: every decision about a library, as plain values that templates only print.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/model.hpp"
#include "rules/rules.hpp"

namespace bindgen {

// How one C value converts to and from Python.
struct Codec {
  std::string kind;  // Signed, Unsigned, Float, Bool, Enum, Cell, Struct, Address or Text.
  size_t size = 0;
  std::string name;     // Of the Python class, where there is one.
  std::string accepts;  // Python annotations.
  std::string returns;
};

struct MemberPlan {
  std::string name;
  int64_t value = 0;
  std::string doc;
};

struct EnumPlan {
  std::string name;
  std::string doc;
  bool is_signed = false;
  std::vector<MemberPlan> members;
};

struct FieldPlan {
  std::string name;
  std::string python_name;
  FieldRole role = FieldRole::Value;
  size_t offset = 0;
  size_t length = 0;
  Codec codec;
  std::string count;  // The field that holds a list's length.
  size_t count_offset = 0;
  size_t count_size = 0;
  std::string accepts;
  std::string returns;
  std::string doc;
};

struct InitialValue {
  size_t offset = 0;
  size_t size = 0;
  int64_t value = 0;
};

struct ClassPlan {
  std::string name;
  std::string kind;  // Handle, Signed, Unsigned or Struct.
  std::string base;
  std::string base_module;  // Where another library holds the base.
  size_t size = 0;
  size_t alignment = 1;
  bool is_function_pointer = false;
  bool borrowed = false;  // It is its base, and no attribute of this module.
  bool stream_protocol = false;
  bool deprecated = false;
  std::vector<FieldPlan> fields;  // Those of a typedef are inherited.
  std::vector<InitialValue> initial;
  std::string doc;
};

// What the C++ compiler must find as the parser did.
struct LayoutPlan {
  std::string name;
  std::string c_type;  // Empty for a type that only its parent's field can name.
  std::string parent;
  std::string parent_field;
  size_t size = 0;
  size_t alignment = 1;
  std::vector<std::pair<std::string, size_t>> offsets;
};

struct ConstantPlan {
  std::string name;
  std::string value;
  bool is_integer = true;
};

struct ValuePlan {
  std::string enumerator;
  int64_t key = 0;
  std::string shape;  // Scalar, List, Text, Buffer or Pointer.
  Codec codec;
  size_t capacity = 0;
  std::optional<int64_t> count_key;  // The option that holds this one's length.
  bool written = false;
};

struct ValueTablePlan {
  std::string name;
  std::string enumeration;  // Its Python class.
  std::vector<ValuePlan> values;
};

// One token of arithmetic over parameters.
struct Term {
  std::string kind;  // parameter, integer or operator.
  std::string text;
};

struct CallbackArgumentPlan {
  std::string form;  // Value, Pointee, SizedText or UserData.
  Codec codec;
};

struct CallbackPlan {
  std::string lifetime;
  std::string keeper;
  bool holds_gil = false;
  std::vector<CallbackArgumentPlan> arguments;
  std::optional<Codec> result;
};

struct ParameterPlan {
  std::string name;
  std::string python_name;
  Role role = Role::Undecided;
  int position = -1;  // Among the Python arguments.
  bool has_default = false;
  std::string c_type;
  std::string element_type;
  Codec codec;
  std::vector<Term> count;
  std::string size_function;
  std::vector<std::string> size_arguments;
  std::string table;    // The value table that `key` selects from.
  std::string key;      // The parameter that holds the attribute, or the options.
  std::string partner;  // The parameter that this one forms a pair with.
  std::string owner;    // The handle that keeps this argument alive,
  std::string until;    // until this function destroys it.
  std::optional<CallbackPlan> callback;
  bool optional = false;
  bool never_null = false;
  bool diagnostic = false;
  bool accepts_address = false;
  std::string accepts;
  std::string returns;
  std::string doc;
};

// A parameter whose handle keeps something alive from an earlier call.
struct KeptPlan {
  std::string until;
  std::string parameter;
  bool releases = false;
};

struct FunctionPlan {
  std::string name;
  std::string python_name;
  std::string symbol;
  std::string per_thread_symbol;
  bool compiled_in = false;  // An inline function, which needs no library.
  bool from_shared = false;  // It is never taken from the static library.
  std::string c_type;
  std::string state;    // bound, undecided or skipped.
  std::string reason;   // Why it is skipped.
  std::string returns;  // status, value, bare or nothing.
  std::optional<Codec> result;
  bool keep_gil = false;
  bool deprecated = false;
  std::vector<ParameterPlan> parameters;
  std::vector<size_t> order;  // Parameters, each after those that it depends on.
  std::vector<KeptPlan> kept;
  std::string annotation;
  std::string summary;
  std::string details;
};

struct CythonType {
  std::string
      header;  // The one that it is declared extern from, if any, or "*" for an opaque struct.
  std::string head;
  std::vector<std::string> body;
};

struct CythonFunction {
  std::string name;
  std::string declaration;
  std::string pointer_type;
  std::vector<std::string> arguments;
  std::string sentinel;  // Empty where the function cannot fail to load.
  bool returns_value = true;
};

struct CythonPlan {
  std::string main_header;
  std::vector<CythonType> types;
  std::vector<CythonFunction> functions;
};

// Something that neither the headers nor the rules decide.
struct Finding {
  Location location;
  std::string subject;
  std::string problem;
  std::string rule;  // One that would settle it.
};

struct Plan {
  Library library;
  std::string status_class;
  std::vector<EnumPlan> enums;
  std::vector<ClassPlan> classes;
  std::vector<LayoutPlan> layouts;
  std::vector<ConstantPlan> constants;
  std::vector<ValueTablePlan> value_tables;
  std::vector<FunctionPlan> functions;
  std::vector<std::string> keepers;  // Each `until` that occurs.
  CythonPlan cython;
  std::vector<Finding> undecided;
  std::vector<Location> unused_rules;
};

Plan make_plan(Model model, const Rules& rules);

}  // namespace bindgen
