// The tables in which generated code describes a library's types.
#pragma once

#include <cstdint>
#include <span>

#include "python/enum_classes.hpp"

namespace bindings {

struct Class;
struct Layout;

struct Enumeration : EnumDefinition {
  uint32_t identity;  // Equal for all names of one C enum.
  // These two are set when the module is imported.
  PyTypeObject* type = nullptr;
  std::span<PyObject*> by_small_value{};
};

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

struct Class {
  // The first three are cells: classes that hold one number. The others are structs, in the
  // manner of the driver's or of NVML's.
  enum class Kind : uint8_t { Handle, Signed, Unsigned, Struct, Record, RecordArray };
  // What else may stand for a cell where arguments are checked.
  enum class Holds : uint8_t { Own, Number, Stream, DeviceMemory };

  const char* name;  // With its module.
  Kind kind;
  uint32_t size;
  uint32_t alignment;
  const char* doc;
  Ref (*make)(Class& info);  // So a module links only the manners that it has.
  uint32_t identity = 0;     // Equal for the cells that stand for one kind of thing, in any module.
  Holds holds = Holds::Own;
  Class* base = nullptr;
  const char* foreign_base = nullptr;  // A class of another module, as in "module.Class".
  bool borrowed = false;               // It is its foreign base.
  bool stream_protocol = false;
  Layout* layout = nullptr;      // Of a struct. Its typedefs have the same.
  PyTypeObject* type = nullptr;  // Set when the module is imported.

  [[nodiscard]] bool is_record() const { return kind > Kind::Struct; }
};

}  // namespace bindings
