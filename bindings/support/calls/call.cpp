#include "calls/call.hpp"

#include "core/numbers.hpp"
#include "core/scratch.hpp"
#include "objects/classes.hpp"
#include "objects/enums.hpp"

namespace bindings {
namespace {

Ref tuple_after(Ref first, std::span<Ref> rest) {
  const Py_ssize_t skipped = first ? 1 : 0;
  Ref tuple = Ref::own(PyTuple_New(skipped + std::ssize(rest)));
  if (first) PyTuple_SET_ITEM(tuple.get(), 0, first.release());
  Py_ssize_t position = skipped;
  for (Ref& item : rest) {
    PyTuple_SET_ITEM(tuple.get(), position++, item ? item.release() : Py_NewRef(Py_None));
  }
  return tuple;
}

[[gnu::noinline, gnu::cold]] void raise_for(const Function& function, int position) {
  const std::string call = std::string(function.name) + "()";
  const std::string place =
      position >= 0 ? call + " argument '" + function.signature.name(position) + "'" : call;
  try {
    throw;
  } catch (Error& error) {
    if (function.earlier != nullptr) function.earlier->explain(error, position);
    raise_current(error.names_its_argument ? call : place);
  } catch (...) {
    raise_current(place);
  }
}

[[gnu::always_inline]] inline PyObject* run(const Function& function, PyObject* const* values) {
  Arguments arguments(values);
  try {
    return function.wrapper(arguments).release();
  } catch (...) {
    raise_for(function, arguments.current());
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

Ref status_tuple(int status, std::span<Ref> results) {
  return tuple_after(enum_member(*kModule.status, status), results);
}

Lazy<Ref> bare_success;

// Callers unpack the pair at once, so the last one is usually free again, as with zip(). Only a
// result that owns nothing may linger in it.
Ref success(Ref result) {
  static PyObject* last = nullptr;
  if (!kRecycles || !(PyLong_CheckExact(result.get()) || is_generated_cell(result.get()))) {
    return status_tuple(0, {&result, 1});
  }
  if (last == nullptr || Py_REFCNT(last) != 1) {
    Ref fresh = status_tuple(0, {&result, 1});
    Py_XDECREF(std::exchange(last, Py_NewRef(fresh.get())));
    return fresh;
  }
  Ref pair = Ref::share(last);
  const Ref replaced = Ref::own(PyTuple_GET_ITEM(last, 1));
  PyTuple_SET_ITEM(last, 1, result.release());
  forget_hash(last);
  return pair;
}

Ref failure(int status, size_t results) {
  std::vector<Ref> nothing(results);
  return status_tuple(status, nothing);
}

Ref plain_results(std::span<Ref> results) {
  return results.empty() ? Ref::none() : tuple_after({}, results);
}

}  // namespace bindings
