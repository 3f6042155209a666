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

// Of whichever module.
bool is_block(PyObject* object);
// An empty list is stored as NULL.
inline bool is_target(const std::byte* address, const Block& block) {
  return address == (block.length != 0 ? block.instance.data : nullptr);
}

}  // namespace bindings
