// The fields of a record that have a count: arrays within it, and lists that it points at.
#pragma once

#include "records/record.hpp"

namespace bindings {

// What the count field says, or `otherwise` where there is none.
size_t count_of(const std::byte* item, const Field& field, size_t otherwise);
void set_count(std::byte* item, const Field& field, size_t count);

// A list's items: the memory that the record holds, or else a copy of what the pointer leads to.
struct ListItems {
  Ref holder;  // A record.
  size_t count = 0;
};
ListItems items_of(Record& record, std::byte* item, const Field& field);

// A record of zeroed items for the field.
Ref new_list(const Field& field, size_t count);
// Points the field at such a record, which the struct then holds, and sets the count.
void attach_list(Record& record, std::byte* item, const Field& field, const Ref& list,
                 size_t count);

// Whether more data than its last field's may follow the struct.
bool is_open_ended(const Class& info);

// Readies the items for the library: sets their presets, and refuses a count beyond its memory.
// The result keeps alive whatever they point at.
Ref prepare_for_call(Record& record);
void set_presets(const Class& info, std::byte* item);

}  // namespace bindings
