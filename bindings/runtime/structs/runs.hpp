// The fields that have several items: arrays within a struct, and lists that it points at.
#pragma once

#include "structs/struct.hpp"

namespace bindings {

// What the field's count says, or `otherwise` where it has none. A negative one is huge.
size_t count_of(const std::byte* item, const Field& field, size_t otherwise);
void set_count(std::byte* item, const Field& field, size_t count);
// How many items fit into an array. The last field also has the data that follows its struct.
size_t capacity_of(const Struct& self, const Field& field);

// A list is a struct that knows its field. This one has so many zeroed items.
Ref new_list(const Field& field, size_t count);
size_t capacity_of(const Struct& list);
// The list that a pointer still points at, if any.
Struct* list_behind(const HeldPointer& pointer);
// A copy of the library's own items, or zeros before it has set the pointer. Empty where the
// pointer and the count cannot be right.
Ref copy_foreign_list(const Field& field, const void* items, size_t count);
// Points the field at a list, which the struct then holds.
void attach_list(Struct& self, std::byte* item, const Ref& list, bool sets_count);

Run run_of(Struct& self, std::byte* item, const Field& field);

// The Shows that need no NumPy.
Ref show_bytes(const Codec& codec, const Run& run);
Ref show_text(const Codec& codec, const Run& run);    // The bytes up to a NUL,
Ref show_str(const Codec& codec, const Run& run);     // and those as a str.
Ref show_items(const Codec& codec, const Run& run);   // A list, whose structs are views,
Ref show_copies(const Codec& codec, const Run& run);  // or copies.
Ref show_array_like(const Codec& codec, const Run& run);

}  // namespace bindings
