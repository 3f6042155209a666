// Handles and integer typedefs: classes that hold one number.
#pragma once

#include "values/classes.hpp"

namespace bindings {

inline Width width_of(const Class& info) {
  return {info.size, info.kind == Class::Kind::Signed ? Sign::Signed : Sign::Unsigned};
}

// Its number is in its own storage, or at an address that the user gave. Extensions are compiled
// against this layout, which the .pxd files of the Python modules repeat.
struct Cell : Instance {
  // For one that was read from a struct: the struct, and the field's address, which is its
  // getPtr().
  PyObject* parent;
  std::byte* origin;
  // The struct's cache, while that holds this cell. Then the cell does not hold the struct.
  Cell** cache;
  void* unused;
  uint64_t storage;

  [[nodiscard]] bool is_signed() const { return info->kind == Class::Kind::Signed; }
  [[nodiscard]] uint64_t bits() const { return load_integer(data, info->size, is_signed()); }
  [[nodiscard]] bool is_foreign() const { return data != static_cast<const void*>(&storage); }
};

inline Cell& as_cell(PyObject* object) { return *reinterpret_cast<Cell*>(object); }

// Whether the object's class is a generated one. A user's subclass is not.
inline bool has_cell_class(PyObject* object) {
  return Py_TYPE(object)->tp_dealloc == common.deallocate_cell;
}

inline bool is_cell(PyObject* object) {
  return base_with(common.deallocate_cell, Py_TYPE(object)) != nullptr;
}

// An object of the class, or of another that stands for the same thing.
[[gnu::always_inline]] inline bool is_cell_like(PyObject* object, const Class& info) {
  return has_cell_class(object) && as_cell(object).info->identity == info.identity;
}

// None, an int, or any handle.
uint64_t to_cell(PyObject* object, Width width);

Ref make_cell(const Class& info, uint64_t bits);
// A cell with the value that is at `origin` in `parent` now. It replaces the one in `cache`, if
// any.
Ref read_cell(const Class& info, PyObject* parent, std::byte* origin, Cell** cache);
// For a struct that dies.
void drop_cache(Cell*& cache);

Ref make_cell_class(Class& info);
// Fills in the cells' part of `common`.
void offer_cells();

}  // namespace bindings
