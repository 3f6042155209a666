// How an earlier release's function was called, so that such a call's TypeError can say what to do.
#pragma once

#include <vector>

#include "python/signature.hpp"

namespace bindings {

struct EarlierForm {
  Signature signature;
  int replaced;  // Where the count of arguments stayed, the position that changed. Otherwise -1.
  const char* advice;

  // For a call that does not fit today's signature.
  void explain(Error& error, PyObject* const* values, Py_ssize_t count,
               PyObject* keyword_names) const {
    std::vector<PyObject*> places(signature.count);
    try {
      signature.bind(values, count, keyword_names, places.data());
    } catch (const Error&) {
      return;  // It is in neither form.
    }
    error.message += advice;
  }

  // For an argument that was refused.
  void explain(Error& error, int position) const {
    if (position >= 0 && position == replaced && error.type == PyExc_TypeError) {
      error.message += advice;
    }
  }
};

}  // namespace bindings
