// Converts handles and enums for a module that may check their classes.
#pragma once

#include "objects/cells.hpp"
#include "roles/count.hpp"
#include "tensors/tensor.hpp"

namespace bindings {

// An object of the class, or of another that stands for the same thing.
[[gnu::always_inline]] inline bool is_cell_like(PyObject* object, const Class& info) {
  return has_generated_class(object) && as_instance(object).info->identity == info.identity;
}

// With `checks`, a handle or an enum member of another class is refused, and a stream or a tensor
// may stand for a class that holds such.
uint64_t to_handle(PyObject* object, const Class& info, bool checks);
uint64_t to_handle(PyObject* object, const Class& info, bool checks, const Class& other);
// A tensor must have `size` bytes.
uint64_t to_handle(PyObject* object, const Class& info, bool checks, const Count& size, Rows rows);

// With `checks`, a float is refused, and so is a handle such as a stream.
uint64_t to_number(PyObject* object, Width width, bool checks);
void refuse_handle(PyObject* object, const char* wanted);

uint64_t to_member(PyObject* object, Enumeration& info, size_t size, bool checks);

// Refuses an object of the wrong class for a cell or an enum, which another role converts.
struct ClassCheck {
  ClassCheck(PyObject* object, const Codec& codec);
};

// The tensor that stands for device memory, if the object is one.
std::optional<ForeignTensor> tensor_for(PyObject* object, const Class& info);
// The same for a void*, where a buffer comes first.
std::optional<ForeignTensor> tensor_unless_buffer(PyObject* object);

}  // namespace bindings
