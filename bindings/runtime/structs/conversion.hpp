// Converts any value between Python and C, structs too.
#pragma once

#include "python/items.hpp"
#include "structs/struct.hpp"

namespace bindings {

// A Python value that owes nothing to the memory at `source`.
Ref decode(const Codec& codec, const void* source);
// Two Packs: a list of such values, and one array-like of structs.
Ref decode_list(const Codec& codec, const void* source, size_t count);
Ref pack_structs(const Codec& codec, const void* source, size_t count);

// Writes at `offset` in `target`, and notes what the written pointers need.
void encode(const Codec& codec, PyObject* value, std::byte* target, size_t offset,
            Holdings& holdings);
void encode_items(const Codec& codec, const Items& items, std::byte* target, Holdings& holdings);

}  // namespace bindings
