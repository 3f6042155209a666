// Looks at each list and buffer that the library reads through a struct, nested ones too.
#pragma once

#include "objects/instance.hpp"
#include "roles/count.hpp"

namespace bindings {

// Generated code leads it through a struct, and of a union only through the member in use.
class Inspector {
 public:
  virtual void list(std::byte* item, const Field& field) = 0;
  virtual void buffer(std::byte* /*pointer*/, const char* /*name*/, Extent /*size*/) {}
  void nested(const Class& info, std::byte* item) {
    if (info.inspect != nullptr) info.inspect(*this, item);
  }

 protected:
  ~Inspector() = default;
};

// A held capsule of this name is never freed once the library has seen its struct.
inline constexpr const char* kOutlivesCall = "cuda.bindings.outlives_call";

// Refuses structs that are about to be passed, where a count or an extent exceeds its memory.
void check_structs(const Class& info, std::span<std::byte> items, Holdings& holdings);
// The same for an instance. The result keeps alive what it points at.
Ref pin_and_check(Instance& instance);

}  // namespace bindings
