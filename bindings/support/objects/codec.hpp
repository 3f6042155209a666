// Converts one value between Python and C, as its codec says.
#pragma once

#include "core/items.hpp"
#include "objects/instance.hpp"

namespace bindings {

// A Python value that owes nothing to the memory at `source`.
Ref decode(const Codec& codec, const void* source);
Ref decode_list(const Codec& codec, const void* source, size_t count);

// Writes at `offset` in `target`, and notes what the written pointers need.
void encode(const Codec& codec, PyObject* value, std::byte* target, size_t offset,
            Holdings& holdings);
void encode_items(const Codec& codec, const Items& items, std::byte* target, Holdings& holdings);

}  // namespace bindings
