// The `driver.CUtensorMap` objects, and the tensors that they keep alive.
#pragma once

#include "request.hpp"

namespace bindings::tma {

// A tensor, with the object that it was read from.
struct Source {
  PyObject* object;
  Tensor tensor;
};

Ref make_map(const Request& request, Source source);

// A copy of a map that `make_map` made, to change and then store.
struct OpenMap {
  explicit OpenMap(PyObject* map);
  void store(Source source);

  CUtensorMap bytes{};
  PyObject* object;
  Layout layout{};
};

}  // namespace bindings::tma
