// Looks at each run and buffer that the library reads through a struct, nested ones too.
#pragma once

#include <optional>

#include "structs/struct.hpp"
#include "values/count.hpp"

namespace bindings {

// Generated code leads it through a struct, and of a union only through the member in use.
class Inspector {
 public:
  // One that has a count, or structs in it.
  void field(std::byte* item, const Field& field);
  // Whether a buffer is held for the pointer,
  virtual bool holds(std::byte* /*pointer*/) { return false; }
  // which must then be large enough.
  virtual void buffer(std::byte* /*pointer*/, const char* /*name*/, Extent /*size*/,
                      bool /*is_written*/) {}

 protected:
  ~Inspector() = default;
  void items(const Class& info, std::byte* first, size_t count);
  virtual void counted(std::byte* item, const Field& field) = 0;
};

// Readies structs for the library: sets their presets, and refuses a count or an extent that
// exceeds its memory. With `is_strict`, no target may be read-only. It adds to `holdings` whatever
// those hold in turn.
void prepare_structs(const Class& info, std::span<std::byte> items, Holdings& holdings,
                     bool is_strict);
// The same for a contiguous object. The result keeps alive what it points at.
Holdings prepare_for_call(Struct& self, bool is_strict);

// The bytes from `pointer` on, if it points into what is held.
std::optional<size_t> room_behind(const void* pointer, PyObject* held);

// Gives a struct that the library filled its own copy of each list in it.
void adopt_lists(Struct& self);

}  // namespace bindings
