// The object behind every handle and struct, and what keeps the memory that it reaches alive.
//
// An instance has storage of its own, or is a view: of a part of its parent, or of an address that
// the user gave. The parent at the top, its root, holds whatever the pointers inside it point at.
// The root's lock guards those holdings, and the lists of views.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/numbers.hpp"
#include "objects/descriptors.hpp"

namespace bindings {

// The .pxd files of the Python modules repeat this layout.
struct Instance {
  PyObject ob_base;
  std::byte* data;
  const Class* info;
  Instance* parent;
  PyObject* kept;        // A dict from a pointer's own address to the owner of its target.
  Instance* first_view;  // Views of nested structs, which this list does not own.
  Instance* next_view;
  uint64_t storage;  // A struct's goes on beyond the end.

  [[nodiscard]] PyObject* object() { return &ob_base; }
  [[nodiscard]] Instance& root() { return parent != nullptr ? parent->root() : *this; }
  [[nodiscard]] bool is_struct() const { return info->kind == Class::Kind::Struct; }
  [[nodiscard]] bool is_signed() const { return info->kind == Class::Kind::Signed; }
  [[nodiscard]] uint64_t cell() const { return load_integer(data, info->size, is_signed()); }
  // Whether the user gave the address, so that nothing is known of the memory around it.
  [[nodiscard]] bool is_foreign();
};

// Dead instances of the smallest size, which all handles have.
struct SpareInstances {
  std::array<PyObject*, 32> objects{};
  size_t count = 0;
};

inline Instance& as_instance(PyObject* object) { return *reinterpret_cast<Instance*>(object); }

// Gives `instance` its own storage, with the initial values, or else makes it a view of `address`.
void initialize(Instance& instance, const Class& info, void* address);
Ref make_instance(PyTypeObject* type, const Class& info, void* address = nullptr);
Ref make_instance(Class& info);
Ref make_cell(Class& info, uint64_t bits);
Ref make_view(Class& info, Instance& parent, std::byte* data);
// The same object for as long as anyone holds it.
Ref nested_view(Class& info, Instance& parent, std::byte* data);

// An object that a pointer needs, and where that pointer lies within some run of bytes.
struct Held {
  size_t offset;
  Ref object;
};
using Holdings = std::vector<Held>;

// Structs whose objects are of another kind. Only a module that has such classes links their code.
struct Family {
  Ref (*make_class)(Class& info);
  Ref (*decode)(Class& info, const void* source);
  void (*encode)(const Class& info, PyObject* value, std::byte* target, size_t offset,
                 Holdings& holdings);
};

// Overwrites part of an instance, and replaces what the pointers in that part held.
void overwrite(Instance& instance, std::byte* target, const void* source, size_t size,
               const Holdings& holdings);
// Copies an instance's bytes to `offset` in `target`, and notes what they need.
void copy_out(Instance& instance, std::byte* target, size_t offset, Holdings& holdings);
// The same for one item of an instance that has several.
void copy_out(Instance& instance, const std::byte* item, std::byte* target, size_t offset,
              Holdings& holdings);
// All that the instance's root holds now. Later assignments leave this dict as it is.
Ref kept_by(Instance& instance);

// A pointer and what is held for it. They are read at one moment, since another thread may
// replace both.
struct HeldPointer {
  std::byte* address;
  Ref held;
};
HeldPointer held_pointer_in(PyObject* kept, const std::byte* slot);
HeldPointer held_pointer_of(Instance& instance, const std::byte* slot);

// Calls visit(offset, key, object) for the entries of `kept` that lie in the given bytes.
template <typename Visit>
void for_each_kept(PyObject* kept, const std::byte* start, size_t size, Visit visit) {
  Py_ssize_t position = 0;
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  while (kept != nullptr && PyDict_Next(kept, &position, &key, &value) != 0) {
    const size_t offset = to_integer(key, kWidthOf<uintptr_t>) - reinterpret_cast<uintptr_t>(start);
    if (offset < size) visit(offset, key, value);
  }
}

void deallocate_instance(PyObject* object);
int traverse_instance(PyObject* object, visitproc visit, void* arg);
int clear_instance(PyObject* object);

}  // namespace bindings
