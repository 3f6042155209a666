// The tables in which generated code describes a library's types.
#pragma once

#include <cstdint>
#include <span>

#include "core/lazy.hpp"
#include "core/python.hpp"
#include "core/signature.hpp"

namespace bindings {

struct Class;
struct Enumeration;
struct EnumClass;
struct Family;
struct Instance;
class Inspector;

// How one C value converts to and from Python.
struct Codec {
  enum class Kind : uint8_t {
    Signed,
    Unsigned,
    Float,
    Bool,
    Enum,
    Cell,
    Struct,
    Record,
    Address,
    Text,   // NULL is None,
    Bytes,  // and for these two it is empty.
    Str
  };

  Kind kind;
  uint32_t size;
  Class* cls = nullptr;
  Enumeration* enumeration = nullptr;
};

struct Member {
  const char* name;
  int64_t value;
  const char* doc;
};

struct Enumeration {
  const char* name;  // With its module.
  bool is_signed;
  bool shows_name;    // In str() and format().
  uint32_t identity;  // Equal for all names of one C enum.
  std::span<const Member> members;
  const char* doc;
  Lazy<EnumClass> made{};
  std::atomic<PyTypeObject*> type = nullptr;  // That of `made`, for a quick look.
};

struct Field {
  enum class Role : uint8_t {
    value,
    address,
    bytes,
    hex_bytes,
    text,
    text_pointer,
    array,
    list,
    byte_list,
    lent_list,
    kernel_arguments
  };

  const char* name;
  Role role;
  uint32_t offset;
  Codec codec;  // Of an item, where there are several.
  uint32_t length;
  const char* doc;
  // The field that holds its length.
  const char* count_name = nullptr;
  uint32_t count_offset = 0;
  uint32_t count_size = 0;
  bool sets_count = false;
  // Of a bit-field: its width, and where in the byte at `offset` it starts.
  uint8_t bits = 0;
  uint8_t first_bit = 0;
  bool is_signed_bits = false;

  [[nodiscard]] bool is_pointer() const { return role != Role::value && length == 0; }
  [[nodiscard]] size_t size() const {
    return is_pointer() ? sizeof(void*) : size_t{codec.size} * (length != 0 ? length : 1);
  }
};

// A method that sets several lists, and the count that they share.
struct Setter {
  const char* name;
  FastFunction entry;
  Signature signature;
  std::span<const Field> fields;
  const char* doc;
};

// A struct's function pointer that takes a Python callable, and the field for its user data.
struct FieldCallback {
  uint32_t function_offset;
  uint32_t data_offset;
  void* (*trampoline)();
  // Where no callable is involved, these give nothing and false, and the field is a plain one.
  Ref (*read)(Instance& instance, const Field& field);
  bool (*write)(Instance& instance, const Field& field, PyObject* value);
};

struct InitialValue {
  uint32_t offset;
  uint32_t size;
  int64_t value;
};

struct Class {
  // The first three are cells: classes that hold one number.
  enum class Kind : uint8_t { Handle, Signed, Unsigned, Struct, Record, RecordArray };
  // What else may stand for a cell where arguments are checked.
  enum class Holds : uint8_t { Own, Number, Stream, DeviceMemory };

  const char* name;  // With its module.
  Kind kind;
  uint32_t size;
  uint32_t alignment;
  const char* doc;
  uint32_t identity = 0;  // Equal for the cells that stand for one kind of thing, in any module.
  Holds holds = Holds::Own;
  const Family* family = nullptr;
  Class* base = nullptr;
  const char* foreign_base = nullptr;  // A class of another module, as in "module.Class".
  bool borrowed = false;               // It is its foreign base.
  bool stream_protocol = false;
  std::span<const Field> fields{};  // Only the class at the root of a typedef chain has these.
  std::span<const InitialValue> initial{};
  std::span<const InitialValue> presets{};
  std::span<const Setter* const> setters{};
  void (*inspect)(Inspector& inspector, std::byte* item) = nullptr;
  const FieldCallback* callback = nullptr;
  Lazy<Ref> made{};
  Lazy<Ref> dtype{};
  Lazy<Ref> record_dtype{};  // The same, for a recarray.
  Lazy<std::string> format{};

  [[nodiscard]] const Class& definition() const {
    return base != nullptr ? base->definition() : *this;
  }
};

// The last part of a dotted name.
const char* short_name(const char* name);

}  // namespace bindings
