// Packs a kernel's arguments, given as (values, types), into the array of pointers that CUDA takes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "python/python.hpp"

namespace bindings {

class KernelArgumentList {
 public:
  static bool is_pair(PyObject* object) { return PyTuple_Check(object) || PyList_Check(object); }

  explicit KernelArgumentList(PyObject* pair);

  [[nodiscard]] size_t size() const { return static_cast<size_t>(PyTuple_GET_SIZE(values_.get())); }
  // The pointers, then a cell for each scalar.
  [[nodiscard]] size_t packed_size() const { return size() * (sizeof(void*) + sizeof(uint64_t)); }
  void pack(std::byte* target) const;
  // Some pointers lead into these objects.
  [[nodiscard]] const Ref& values() const { return values_; }

 private:
  Ref values_;
  Ref types_;
};

}  // namespace bindings
