#include "calls/arguments.hpp"

#include "objects/classes.hpp"
#include "objects/enums.hpp"

namespace bindings {
namespace {

// It takes the results over, and a null one becomes None.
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

Ref status_tuple(int status, std::span<Ref> results) {
  return tuple_after(enum_member(*kModule.status, status), results);
}

// Only a result that holds on to nothing else may linger in a pair.
bool may_linger(PyObject* result) {
  if (PyLong_CheckExact(result) || is_generated_cell(result)) return true;
  if (!has_generated_class(result)) return false;
  // A struct of one array of numbers, such as a tensor map.
  const std::span<const Field> fields = as_instance(result).info->definition().fields;
  return fields.size() == 1 && fields[0].length != 0 &&
         fields[0].codec.kind != Codec::Kind::Struct &&
         fields[0].codec.kind != Codec::Kind::Address;
}

}  // namespace

PyObject* Arguments::zero() {
  static Lazy<Ref> lazy;
  return lazy.get([] { return make_int(uint64_t{0}); }).get();
}

Ref Arguments::succeed() const {
  static Lazy<Ref> lazy;
  if (surface_.raises) return Ref::none();
  return lazy.get([] {
    Ref success = status_tuple(0, {});
    make_immortal(success.get());
    return success;
  });
}

// Callers unpack the pair at once, so the last one is usually free again, as with zip().
Ref Arguments::succeed(Ref result) const {
  if (surface_.raises) return result;
  static PyObject* last = nullptr;
  if (!kRecycles || !may_linger(result.get())) return status_tuple(0, {&result, 1});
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

Ref Arguments::succeed(std::span<Ref> results) const {
  return surface_.raises ? tuple_after({}, results) : status_tuple(0, results);
}

Ref Arguments::fail(int status, size_t results) const {
  if (surface_.raises) return raise(status, {}, {});
  std::vector<Ref> nothing(results);
  return status_tuple(status, nothing);
}

Ref Arguments::fail(int status, std::span<Ref> results, const char* const* names) const {
  if (!surface_.raises) return status_tuple(status, results);
  const Ref by_name = Ref::own(PyDict_New());
  for (size_t index = 0; index < results.size(); ++index) {
    if (results[index])
      check(PyDict_SetItemString(by_name.get(), names[index], results[index].get()));
  }
  return raise(status, by_name, {});
}

// A log that cannot be had must not hide the failure.
Ref Arguments::fail_with_log(int status, Wrapper log) const {
  Arguments first(function_, values_);
  const Ref text = log(first);
  if (!text) PyErr_Clear();
  return raise(status, {}, text);
}

Ref Arguments::raise(int status, const Ref& results, const Ref& log) const {
  if (surface_.error == nullptr) return raise_status(status, detail_);
  const Ref exception = call_object(
      surface_.error, {enum_member(*kModule.status, status).get(), make_str(function_.name).get(),
                       make_str(describe_status(status)).get(), log ? log.get() : Py_None,
                       results ? results.get() : Py_None});
  PyErr_SetObject(surface_.error, exception.get());
  return {};
}

}  // namespace bindings
