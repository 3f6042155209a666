// The C API of a library: what each parameter and field is for, with no Python in it. The loader
// and the Cython module come from this alone, and every surface stands on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/parameter.hpp"

namespace bindgen {
class Context;
}

namespace bindgen::api {

// A parameter whose handle keeps something alive from an earlier call.
struct Kept {
  std::string until;
  std::string parameter;
  bool releases = false;
  bool refreshes = false;  // The library may have written to what it keeps.
  bool lends = false;      // The call's work uses what it keeps.
};

struct Note {
  std::string name;
  std::string owner;
  std::string until;
  Count value;
};

struct Memory {
  Location rule;
  MemoryRule::Use use;
  std::vector<std::string> owners;  // In the order of the parameters.
  Count stream;                     // Where no parameter is the stream.
};

struct Function {
  const bindgen::Function* declaration = nullptr;
  const FunctionRule* rule = nullptr;
  std::string name;
  std::string symbol;         // In the library,
  std::string declared_name;  // and in the header, after its macros.
  std::string per_thread_symbol;
  std::string c_type;
  size_t result_size = 0;
  bool compiled_in = false;  // An inline function, which needs no library.
  bool from_shared = false;  // It is never taken from the static library.
  bool is_hidden = false;    // The headers declare it only on request.
  bool deprecated = false;
  enum class State { Bound, Undecided, Skipped } state = State::Bound;
  std::string reason;  // Why it is skipped.
  enum class Returns { Status, Value, Bare, Nothing, Count } returns = Returns::Status;
  std::optional<int64_t> denial;  // The status that means "no", and is no failure.
  bool status_is_value = false;
  std::string explained_by;
  std::vector<Parameter> parameters;
  std::vector<size_t> order;  // Parameters, each after those that it depends on.
  std::vector<Kept> kept;
  std::vector<Note> notes;
  std::optional<Memory> memory;
  std::vector<std::string> const_in_cython;

  [[nodiscard]] const Parameter& parameter(const std::string& wanted) const;
};

// A number or a pointer in a struct, or in one that is nested in it.
struct Place {
  size_t offset = 0;
  size_t size = 0;
};

struct Condition {
  Place place;
  int64_t value = 0;
};

// How many bytes the library touches behind a pointer.
struct Reach {
  std::string name;
  Place pointer;
  Count count;
  std::map<std::string, Place> operands;
  std::optional<Place> array;  // The handle whose elements' size the operand `element` is.
  bool is_written = false;
};

struct Field {
  const bindgen::Field* declaration = nullptr;
  FieldRole role = FieldRole::Value;
  const bindgen::Field* count = nullptr;  // The field that holds its length,
  const bindgen::Field* room = nullptr;   // and the one for its capacity, if that is another.
  std::optional<int64_t> initial;         // Its value in a new struct.
  std::optional<int64_t> preset;          // What it must hold when the library gets the struct.
  std::string setter;
  bool sets_count = false;
  std::optional<Condition> when;  // The library reads it only then.
  std::optional<Reach> reach;
  std::optional<Callback> callback;
};

struct Value {
  std::string enumerator;
  int64_t key = 0;
  enum class Shape { Scalar, List, Text, Buffer, Pointer } shape = Shape::Scalar;
  Type type;
  size_t capacity = 0;
  std::optional<int64_t> count_key;  // The option that holds this one's length.
  bool written = false;
};

struct ValueTable {
  Type enumeration;
  std::vector<Value> values;
};

struct Constant {
  Declaration declaration;
  std::string value;  // A decimal literal.
  bool is_integer = true;
  std::string unconverted;  // Where a rule converted the value. Cython leaves that to C.
};

// What the C++ compiler must find as the parser did.
struct Layout {
  std::string name;
  std::string c_type;  // Empty for a type that only its parent's field can name.
  std::string parent;
  std::string parent_field;
  size_t size = 0;
  size_t alignment = 1;
  std::vector<std::pair<std::string, size_t>> offsets;
};

// Something that neither the headers nor the rules decide.
struct Finding {
  Location location;
  std::string subject;
  std::string problem;
  std::string rule;  // One that would settle it.
  std::optional<bindgen::Parameter> parameter;
};

// The second code in a status that is a struct.
struct StatusDetail {
  Type type;
  int64_t when = 0;
};

struct Api {
  Type status;    // An enum, an integer or void,
  Type returned;  // and what functions return it in: itself, or a struct.
  std::vector<int64_t> successes{0};
  std::optional<StatusDetail> detail;
  std::optional<int64_t> too_small;
  std::map<std::string, std::vector<Field>> fields;  // By record.
  std::vector<Layout> layouts;
  std::vector<Constant> constants;
  std::vector<ValueTable> value_tables;
  std::vector<ElementTable> element_tables;
  std::vector<Function> functions;
  std::vector<std::string> keepers;  // Each `until` that occurs.

  // A wrapper sees success as zero, so the two change places.
  [[nodiscard]] int64_t as_seen(int64_t status) const {
    return status == successes[0] ? 0 : status == 0 ? successes[0] : status;
  }
};

// Adds the functions that only the rules declare. Call it before making a Context of the model.
void add_shared_twins(const Library& library, Model& model);

Api plan_api(Context& context);

}  // namespace bindgen::api
