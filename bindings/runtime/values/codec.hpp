// Converts one value that is no struct between Python and C, as its codec says.
#pragma once

#include <vector>

#include "values/descriptors.hpp"

namespace bindings {

// An object that a pointer needs, and where that pointer lies within some run of bytes.
struct Held {
  size_t offset;
  Ref object;
};
using Holdings = std::vector<Held>;

// A Python value that owes nothing to the memory at `source`.
Ref decode_scalar(const Codec& codec, const void* source);
// Writes at `offset` in `target`, and notes what a written pointer needs.
void encode_scalar(const Codec& codec, PyObject* value, std::byte* target, size_t offset,
                   Holdings& holdings);

// Each makes one Python value of several C values.
using Pack = Ref (*)(const Codec& codec, const void* source, size_t count);
Ref pack_memoryview(const Codec& codec, const void* source, size_t count);
Ref pack_bytes(const Codec& codec, const void* source, size_t count);
// It ends at the first NUL, and bytes that are not UTF-8 become U+FFFD.
Ref pack_str(const Codec& codec, const void* source, size_t count);

// The letter by which the struct module and NumPy know a number or an address.
char format_character(const Codec& codec);

}  // namespace bindings
