// The object behind every struct, in either manner, and what keeps the memory that it reaches
// alive.
//
// It is one C value or a run of them. Its memory is its own, a part of its parent's, or the user's.
// The parent at the top, its root, holds whatever the pointers inside it point at, and the root's
// lock guards those holdings and the lists of views. Programs can write to its bytes, so no count
// or pointer in it is trusted.
#pragma once

#include "structs/layout.hpp"
#include "values/cells.hpp"
#include "values/codec.hpp"

namespace bindings {

struct Struct : Instance {
  Py_ssize_t length;
  Py_ssize_t stride;
  Py_ssize_t item_size;  // More than its class's, where data follows the struct.
  Struct* parent;
  PyObject* owner;     // What keeps memory alive that is neither its own nor its parent's.
  void* memory;        // Its own, where the object has no room for it.
  PyObject* kept;      // A dict from a pointer's own address to the owner of its target.
  const Field* field;  // For a list, the one that points at it.
  Struct* first_view;  // Views of nested structs, which this chain does not own.
  Struct* next_view;
  Cell* last_cell;  // The handle that was read last. Making it anew takes twice as long.
  bool is_foreign;  // The user gave the memory, and nothing is known of what lies around it.
  bool read_only;
  uint64_t storage;  // It goes on beyond the end.

  [[nodiscard]] Struct& root() { return parent != nullptr ? parent->root() : *this; }
  [[nodiscard]] const Layout& layout() const { return *info->layout; }
  [[nodiscard]] std::byte* item(size_t index) const {
    return data + static_cast<Py_ssize_t>(index) * stride;
  }
  [[nodiscard]] size_t size() const { return static_cast<size_t>(length); }
  [[nodiscard]] bool is_array() const { return info->kind == Class::Kind::RecordArray; }
  [[nodiscard]] bool is_contiguous() const { return length <= 1 || stride == item_size; }
  [[nodiscard]] std::span<std::byte> bytes() const { return {data, size() * item_size}; }
  void require_writable() const;
  // For the handle of this class at `place`.
  [[nodiscard]] Ref cell_at(const Class& type, std::byte* place) {
    // Others may run Python code while they die, when a cell could no longer take hold of them.
    const bool caches = kHasGil && Py_TYPE(object()) == info->type && owner == nullptr;
    return read_cell(type, object(), place, caches ? &last_cell : nullptr);
  }
};

inline constexpr size_t kStructHead = sizeof(Struct) - sizeof(Struct::storage);

inline Struct& as_struct(PyObject* object) { return *reinterpret_cast<Struct*>(object); }
inline Struct& as_struct(const Ref& object) { return as_struct(object.get()); }

// Whether the object's class is a generated one. A user's subclass is not.
inline bool has_struct_class(PyObject* object) {
  return Py_TYPE(object)->tp_dealloc == common.deallocate_struct;
}

// Null where the object is no struct, of whichever module.
inline Struct* find_struct(PyObject* object) {
  return base_with(common.deallocate_struct, Py_TYPE(object)) != nullptr ? &as_struct(object)
                                                                         : nullptr;
}
// The same for one of the given class, or of a subclass.
Struct* find_struct(PyObject* object, const Class& info);
// One that has at least one item. Throws a TypeError where it is of another class.
Struct& to_struct(PyObject* object, const Class& info, const char* other_forms = "");

// Zeroed, but for the initial values. `type` may be a subclass of the descriptor's.
Ref new_struct(PyTypeObject* type, const Class& info, size_t length = 1, size_t item_size = 0);
inline Ref new_struct(const Class& info, size_t length = 1, size_t item_size = 0) {
  return new_struct(info.type, info, length, item_size);
}
// Over the user's memory.
Ref foreign_struct(PyTypeObject* type, const Class& info, void* address, size_t length = 1,
                   Ref owner = {});
Ref make_view(const Class& info, Struct& parent, std::byte* data, size_t length = 1);
// One of all its items. It keeps its length, whatever Python code runs meanwhile.
Ref view_of_all(Struct& self);
// The same object for as long as anyone holds it.
Ref nested_view(const Class& info, Struct& parent, std::byte* data);
// A contiguous, writable copy, whose pointers hold what the original's do.
Ref copy_of(Struct& original);
// The class of plain bytes, for a pointer to hold or for NumPy to look at.
const Class& bytes_class();

void store_all(std::span<const InitialValue> values, std::byte* item);

// Overwrites part of a struct, and replaces what the pointers in that part held.
void overwrite(Struct& self, std::byte* target, const void* source, size_t size,
               const Holdings& holdings);
// For a new struct, whose bytes were written in place.
void hold(Struct& self, const Holdings& holdings);
// Copies one item to `offset` in `target`, and notes what its pointers need.
void copy_out(Struct& self, const std::byte* item, std::byte* target, size_t offset,
              Holdings& holdings);
// What the pointers in a contiguous struct hold now. Later assignments leave the result as it is.
Holdings holdings_of(Struct& self);
// The memory that one of those objects keeps alive.
std::span<std::byte> bytes_of(PyObject* held);

// A pointer and what is held for it. They are read at one moment, since another thread may
// replace both.
struct HeldPointer {
  std::byte* address;
  Ref held;
};
HeldPointer held_pointer_of(Struct& self, const std::byte* slot);

// Adds the slots that every class of structs has.
std::vector<PyType_Slot> struct_slots(std::vector<PyType_Slot> own);

// Fills in `common`. Each extension module that meets cells or structs calls this at its import.
void join_package();

}  // namespace bindings
