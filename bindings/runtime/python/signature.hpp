// Sorts positional and keyword arguments into their parameters' places.
#pragma once

#include <cstdint>

#include "python/python.hpp"

namespace bindings {

struct Signature {
  const char* names;  // Each ends with a NUL.
  uint16_t count;
  uint16_t required;
  const char* aliases = "";  // Pairs of a further keyword and its parameter, likewise.

  [[nodiscard]] const char* name(size_t index) const;

  // `places` has `count` entries, all null. Those of omitted parameters stay so.
  void bind(PyObject* const* values, Py_ssize_t positional, PyObject* keyword_names,
            PyObject** places) const;
  void bind(PyObject* tuple, PyObject* keywords, PyObject** places) const;

 private:
  void bind_positional(PyObject* const* values, Py_ssize_t positional, PyObject** places) const;
  void bind_keyword(PyObject* keyword, PyObject* value, PyObject** places) const;
  void check_required(PyObject** places) const;
};

}  // namespace bindings
