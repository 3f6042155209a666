#include "calls/call.hpp"

#include "python/scratch.hpp"

namespace bindings {
namespace {

[[gnu::noinline, gnu::cold]] void raise_for(const Function& function, int position) {
  const std::string call = std::string(function.name) + "()";
  const std::string place =
      position >= 0 ? call + " argument '" + function.signature.name(position) + "'" : call;
  try {
    throw;
  } catch (Error& error) {
    if (function.earlier != nullptr) function.earlier->explain(error, position);
    raise_current(error.names_its_argument ? call : place);
  } catch (const MissingFunction&) {
    if (function.surface->errors != nullptr) function.surface->errors->join_missing(function.name);
  } catch (...) {
    raise_current(place);
  }
}

[[gnu::always_inline]] inline PyObject* run(const Function& function, PyObject* const* values) {
  Arguments arguments(function, values);
  try {
    return function.wrapper(arguments).release();
  } catch (...) {
    raise_for(function, arguments.argument);
    return nullptr;
  }
}

[[gnu::noinline]] PyObject* bind_and_run(PyObject* const* values, Py_ssize_t count,
                                         PyObject* keyword_names, const Function& function) {
  constexpr size_t kUsualParameters = 16;
  try {
    Scratch<kUsualParameters * sizeof(PyObject*)> scratch;
    auto** places = reinterpret_cast<PyObject**>(
        scratch.allocate(function.signature.count * sizeof(PyObject*)));
    function.signature.bind(values, count, keyword_names, places);
    return run(function, places);
  } catch (Error& error) {
    if (function.earlier != nullptr) function.earlier->explain(error, values, count, keyword_names);
    raise_for(function, -1);
  } catch (...) {
    raise_for(function, -1);
  }
  return nullptr;
}

}  // namespace

PyObject* dispatch(PyObject* const* values, Py_ssize_t count, PyObject* keyword_names,
                   const Function& function) {
  if (keyword_names == nullptr && count == function.signature.count) [[likely]] {
    return run(function, values);
  }
  return bind_and_run(values, count, keyword_names, function);
}

int CountOrError::status() const {
  if (count != -1) return count < 0 ? static_cast<int>(-count) : 0;
  errno = error_number;
  PyErr_SetFromErrno(PyExc_OSError);
  throw PythonError{};
}

}  // namespace bindings
