// The tables in which generated code describes a struct.
#pragma once

#include "python/lazy.hpp"
#include "python/signature.hpp"
#include "values/descriptors.hpp"

namespace bindings {

struct Field;
struct Struct;
class Inspector;

// Several values in a row, in the memory of a struct or of a list.
struct Run {
  Ref holder;
  std::byte* first;
  size_t count;
};
// Makes the Python value of a run. This is where the manners differ, so a field names its own.
using Show = Ref (*)(const Codec& codec, const Run& run);

// A struct's function pointer that takes a Python callable, and the field for its user data.
struct FieldCallback {
  uint32_t function_offset;
  uint32_t data_offset;
  void* (*trampoline)();
  // Where no callable is involved, these give nothing and false, and the field is a plain one.
  Ref (*read)(const std::byte* item, const Field& field);
  bool (*write)(Struct& self, std::byte* item, const Field& field, PyObject* value);
};

// The field that holds another's length.
struct Counter {
  const char* name = nullptr;
  uint32_t offset = 0;
  uint8_t size = 0;
  bool is_signed = false;
  bool is_set = false;  // By assigning the items.
};

struct BitField {
  uint8_t width = 0;
  uint8_t first = 0;  // Within the byte at the field's offset.
  bool is_signed = false;
};

struct Field {
  enum class Role : uint8_t {
    value,
    // These three are pointers,
    address,
    kernel_arguments,
    text_pointer,
    // these point at runs,
    list,         // All that Python assigned.
    filled_list,  // As many items as its count says, wherever they are.
    lent_list,    // The same, but only the library sets it.
    // and these are runs.
    array,
    bytes,
    hex_bytes,
    text,
  };

  const char* name;
  Role role;
  uint32_t offset;
  Codec codec;  // Of an item, where there are several.
  uint32_t length;
  BitField bits;
  const char* doc;
  Show show = nullptr;
  Counter counter{};
  const FieldCallback* callback = nullptr;

  [[nodiscard]] bool is_pointer() const { return role != Role::value && role < Role::array; }
  [[nodiscard]] bool is_list() const { return role >= Role::list && role < Role::array; }
  [[nodiscard]] bool is_counted() const { return counter.name != nullptr; }
  // One value, which needs nothing but its own bytes.
  [[nodiscard]] bool is_plain() const {
    return role == Role::value && bits.width == 0 && callback == nullptr;
  }
  [[nodiscard]] size_t size() const {
    return is_pointer() ? sizeof(void*) : size_t{codec.size} * (role == Role::value ? 1 : length);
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

struct InitialValue {
  uint32_t offset;
  uint32_t size;
  int64_t value;
};

struct Layout {
  std::span<const Field> fields{};
  std::span<const InitialValue> initial{};
  std::span<const InitialValue> presets{};  // Set before each call.
  std::span<const Setter* const> setters{};
  void (*inspect)(Inspector& inspector, std::byte* item) = nullptr;
  Lazy<Ref> dtype{};
  Lazy<Ref> record_dtype{};  // The same, for a recarray.
  Lazy<std::string> format{};

  [[nodiscard]] bool has(const Field& field) const {
    return reinterpret_cast<uintptr_t>(&field) - reinterpret_cast<uintptr_t>(fields.data()) <
           fields.size_bytes();
  }
};

inline Codec codec_of(const Class& info) {
  return {Codec::Kind::Struct, info.size, const_cast<Class*>(&info)};
}

}  // namespace bindings
