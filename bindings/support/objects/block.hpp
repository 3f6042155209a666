// The memory that a struct's pointer field owns: a list's items, or packed kernel arguments.
// A block is an instance, so it is the parent of its items' views and holds what they point at.
#pragma once

#include "objects/instance.hpp"

namespace bindings {

struct Block {
  Instance instance;
  const Field* field;
  size_t length;
};

inline Block& as_block(PyObject* object) { return *reinterpret_cast<Block*>(object); }

// `size` zeroed bytes.
Ref make_block(const Field& field, size_t length, size_t size);

// The block that the pointer at `slot` still points at, if any.
Ref block_at(Instance& instance, const std::byte* slot);

// Refuses structs in which a count exceeds its list. The pointer at `offset` holds `object`.
void check_count(std::span<const std::byte> structs, size_t offset, PyObject* object);
// The same for all lists of a struct that is about to be passed. The result keeps them alive.
Ref pin_and_check(Instance& instance);

}  // namespace bindings
