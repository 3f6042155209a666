// The object behind a struct of the `records` style: one C value, or a run of them.
//
// It starts with an Instance, so it keeps its parent and the targets of its pointers alive as
// other structs do. Programs can write to its bytes through the buffer protocol, so no count or
// pointer in it is trusted.
#pragma once

#include <array>

#include "objects/instance.hpp"

namespace bindings {

struct Record {
  static constexpr size_t kSmallAlignment = 8;

  Instance instance;
  Py_ssize_t length;
  Py_ssize_t stride;
  Py_ssize_t item_size;  // More than its class's, where data follows the struct.
  void* memory;          // Its own, if it has any.
  Py_buffer* borrowed;   // Or else the buffer that it shares,
  PyObject* owner;       // or what the user says holds the address.
  bool read_only;
  alignas(kSmallAlignment) std::array<std::byte, 48> small;  // Saves most results an allocation.

  [[nodiscard]] PyObject* object() { return instance.object(); }
  [[nodiscard]] const Class& info() const { return *instance.info; }
  [[nodiscard]] std::byte* item(size_t index) const {
    return instance.data + static_cast<Py_ssize_t>(index) * stride;
  }
  [[nodiscard]] size_t size() const { return static_cast<size_t>(length); }
  [[nodiscard]] bool is_array() const { return info().kind == Class::Kind::RecordArray; }
  [[nodiscard]] bool is_contiguous() const { return length <= 1 || stride == item_size; }
  void require_writable() const;
};

inline Record& as_record(PyObject* object) { return *reinterpret_cast<Record*>(object); }
inline Record& as_record(const Ref& object) { return as_record(object.get()); }

// The descriptors of record classes point at this.
extern const Family kRecords;

// Null where the object is no record of this module.
Record* find_record(PyObject* object);
// The same for one of the given class.
Record* find_record(PyObject* object, const Class& info);
// One that has at least one item. Throws a TypeError where it is of another class.
Record& to_record(PyObject* object, const Class& info, const char* other_forms = "");

// A record that has no memory yet, for the caller to place.
Ref unplaced_record(PyTypeObject* type, const Class& info, size_t length);
// Zeroed, but for the initial values.
Ref new_record(PyTypeObject* type, const Class& info, size_t length, size_t item_size = 0);
Ref new_record(Class& info, size_t length = 1, size_t item_size = 0);
Ref record_view(Class& info, Record& parent, std::byte* data, size_t length = 1);
// A contiguous, writable copy, whose pointers hold what the original's do.
Ref copy_record(Record& original);
// Copies one item to `offset` in `target`, and notes what its pointers need.
void copy_item(Record& source, size_t index, std::byte* target, size_t offset, Holdings& holdings);

// Plain bytes, for a pointer to hold or for NumPy to look at.
Ref new_bytes(size_t size);
Ref bytes_view(Record& parent, std::byte* data, size_t size);

void deallocate_record(PyObject* object);
int traverse_record(PyObject* object, visitproc visit, void* arg);

}  // namespace bindings
