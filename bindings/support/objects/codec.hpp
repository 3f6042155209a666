// Converts one value between Python and C, as its codec says.
#pragma once

#include "core/items.hpp"
#include "objects/instance.hpp"

namespace bindings {

// A Python value that owes nothing to the memory at `source`.
Ref decode(const Codec& codec, const void* source);

// Each makes one Python value of several C values.
using Pack = Ref (*)(const Codec& codec, const void* source, size_t count);
Ref decode_list(const Codec& codec, const void* source, size_t count);
Ref pack_memoryview(const Codec& codec, const void* source, size_t count);
Ref pack_bytes(const Codec& codec, const void* source, size_t count);
// It ends at the first NUL, and bytes that are not UTF-8 become U+FFFD.
Ref pack_str(const Codec& codec, const void* source, size_t count);

// The letter by which the struct module and NumPy know a number or an address.
char format_character(const Codec& codec);

// Writes at `offset` in `target`, and notes what the written pointers need.
void encode(const Codec& codec, PyObject* value, std::byte* target, size_t offset,
            Holdings& holdings);
void encode_items(const Codec& codec, const Items& items, std::byte* target, Holdings& holdings);

}  // namespace bindings
