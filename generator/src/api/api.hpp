// The C API of a library: what each parameter and field is for, with no Python in it. The loader
// and the Cython module come from this alone, and every surface stands on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/model.hpp"
#include "rules/rules.hpp"

namespace bindgen {
class Context;
}

namespace bindgen::api {

// Why something has its role: a rule, or else the evidence for a guess.
struct Source {
  std::optional<Location> rule;
  std::string evidence;  // Given where the guess lets the library write, or takes a count.
};

// One token of a formula over parameters. A Call or a Note opens a bracket, and the last two stand
// for what a Call writes.
struct Term {
  enum class Kind { Parameter, Integer, Operator, Call, Note, Answer, Unused } kind;
  std::string text;
};
using Count = std::vector<Term>;

// A call that tells a size through its last parameter.
struct SizeQuery {
  std::string function;
  std::vector<std::string> arguments;  // Parameters to pass on. An empty name passes NULL.
};

// The parameter whose enum selects a value's type from a table.
struct Selector {
  std::string key;
  std::string table;
};

// For an argument that the library uses after the call.
struct Lifetime {
  enum class Kind { Call, Once, Stream, Until, Replaced } kind = Kind::Call;
  std::string owner;  // The handle that keeps it,
  std::string until;  // until this function destroys that.
  // It is kept only where this array has this option.
  std::string options;
  int64_t option = 0;
  std::string slot;  // What a later argument for it replaces.
};

struct CallbackArgument {
  enum class Form { Value, Pointee, SizedText, UserData } form;
  Type type;
};

struct Callback {
  std::vector<CallbackArgument> arguments;
  Type result;
  bool holds_gil = false;
  std::string user_data;  // The parameter or field that reaches it, if any.

  [[nodiscard]] bool takes_user_data() const;
};

// A type of number, as DLPack describes it. By default it is a byte of any type.
struct Element {
  enum Code { kInt, kUnsigned, kFloat, kOpaque, kBFloat, kComplex, kBool };
  int code = kOpaque;
  size_t bits = 8;
};

struct ElementTable {
  std::string name;  // Of its enum.
  std::vector<std::pair<int64_t, Element>> elements;
};

// A formula whose value is a member of an enum with an ElementTable.
struct ElementChoice {
  Count formula;
  std::string table;
};

// The numbers behind a tensor or a scalar. Its parameter's count is in such numbers.
struct Operand {
  Element element;
  std::optional<ElementChoice> typed_by;
  std::optional<ElementChoice> complex_with;  // Where that is complex, so is this.
  Count stride;
  Count on_device;
  std::string count_text;
  bool is_table = false;  // Of addresses.
};

struct Parameter {
  std::string name;
  Type type;
  std::string c_type;
  Role role = Role::Undecided;
  Source source;
  std::string doc;

  std::optional<Type> element;  // What it points at.
  size_t element_size = 0;      // Of that, or else of the parameter itself.
  Count count;
  std::optional<SizeQuery> size_query;
  std::optional<Selector> selector;
  std::optional<Lifetime> lifetime;
  std::optional<Callback> callback;
  std::optional<Operand> operand;
  std::string filled;  // The result that tells how much of its room the library has used.
  // What it is read together with: a user_data's callback, the value that a value_size measures,
  // a lent_array's length, or the sizes of typed_results.
  std::string depends_on;
  std::vector<std::string> takes;  // The fields of its struct that the library reads,
  std::vector<std::string> gives;  // and those that it writes.
  int64_t value = 0;               // Of a constant.
  int64_t initial = 0;             // Of a count, the room that the first call must have.
  std::string item_sizes;          // The array of how many bytes each of its items points at.

  std::string pointer;  // The field of a struct by value whose target its count measures.
  std::optional<ParameterRule::Place> place;

  bool is_written = false;  // Of the memory that it, or each of its items, points at.
  bool optional = false;
  bool never_null = false;
  bool diagnostic = false;
  bool accepts_address = false;
  bool returned = false;
  bool pitched = false;     // Its count spans rows that have gaps between them.
  bool is_copied = false;   // The library copies its bytes, so it cannot be device memory alone.
  bool terminated = false;  // If it is text, the library reads on to its NUL.
  bool is_text = false;     // Of what the library writes.

  [[nodiscard]] Direction direction() const {
    return role == Role::Scalar && is_written ? Direction::InOut : info_of(role).direction;
  }
  [[nodiscard]] Shape shape() const { return info_of(role).shape; }
  [[nodiscard]] bool is_given() const { return info_of(role).is_given(); }
  // A number, an enum or a handle that stands on no other parameter.
  [[nodiscard]] bool is_plain() const { return shape() == Shape::Value && count.empty(); }
  [[nodiscard]] bool is_counted_by(const std::string& other) const {
    return count.size() == 1 && count[0].kind == Term::Kind::Parameter && count[0].text == other;
  }
};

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
  MemoryRule::Use use;
  std::vector<std::string> owners;  // In the order of the parameters.
  Count stream;                     // Where no parameter is the stream.
};

struct Function {
  const bindgen::Function* declaration = nullptr;
  std::string name;
  std::string symbol;         // In the library,
  std::string declared_name;  // and in the header, after its macros.
  std::string per_thread_symbol;
  std::string c_type;
  size_t result_size = 0;
  bool compiled_in = false;  // An inline function, which needs no library.
  bool from_shared = false;  // It is never taken from the static library.
  bool is_hidden = false;    // The headers declare it only on request.
  bool keep_gil = false;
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
