#include "calls/arguments.hpp"

#include "structs/struct.hpp"
#include "values/enums.hpp"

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
  return tuple_after(enum_member(*kModule.status, kModule.swap_success(status)), results);
}

// Such as a tensor map.
bool is_one_array(const Struct& self) {
  const std::span<const Field> fields = self.layout().fields;
  return self.kept == nullptr && fields.size() == 1 && fields[0].role >= Field::Role::array &&
         self.length == 1 && fields[0].codec.kind != Codec::Kind::Struct &&
         fields[0].codec.kind != Codec::Kind::Address;
}

}  // namespace

PyObject* Arguments::zero() {
  static Lazy<Ref> lazy;
  return lazy.get([] { return make_int(uint64_t{0}); }).get();
}

Ref Arguments::succeed() const {
  static Lazy<Ref> lazy;
  if (surface_.errors != nullptr) return Ref::none();
  return lazy.get([] {
    Ref success = status_tuple(0, {});
    make_immortal(success.get());
    return success;
  });
}

// Only a result that can hold on to nothing else may stay behind in the pair.
Ref Arguments::pair_with(Ref result) {
  static PyObject* last = nullptr;
  PyObject* given = result.get();
  const bool may_linger = PyLong_CheckExact(given) ||
                          (has_cell_class(given) && as_cell(given).parent == nullptr) ||
                          (has_struct_class(given) && is_one_array(as_struct(given)));
  if (!kRecycles || !may_linger) return status_tuple(0, {&result, 1});
  if (last == nullptr || Py_REFCNT(last) != 1) {
    Ref fresh = status_tuple(0, {&result, 1});
    Py_XDECREF(std::exchange(last, Py_NewRef(fresh.get())));
    return fresh;
  }
  Ref pair = Ref::share(last);
  Py_DECREF(exchange_item(last, 1, result.release()));
  return pair;
}

Ref Arguments::succeed(std::span<Ref> results) const {
  return surface_.errors != nullptr ? tuple_after({}, results) : status_tuple(0, results);
}

// A fake GPU raises through the library's status.
Ref Arguments::fail(int status, size_t results) const {
  if (surface_.errors != nullptr || PyErr_Occurred() != nullptr) return raise(status, {}, {});
  std::vector<Ref> nothing(results);
  return status_tuple(status, nothing);
}

Ref Arguments::fail(int status, std::span<Ref> results, const char* const* names) const {
  if (PyErr_Occurred() != nullptr) return {};
  if (surface_.errors == nullptr) return status_tuple(status, results);
  const Ref by_name = Ref::own(PyDict_New());
  for (size_t index = 0; index < results.size(); ++index) {
    if (results[index])
      check(PyDict_SetItemString(by_name.get(), names[index], results[index].get()));
  }
  return raise(status, {}, by_name);
}

Ref Arguments::fail_with_log(int status, const Ref& log) const { return raise(status, log, {}); }

Ref Arguments::raise(int status, Ref log, Ref results) const {
  if (PyErr_Occurred() != nullptr) return {};
  if (!log && surface_.log != nullptr) {
    if (const std::string lines = surface_.log->since(log_mark_); !lines.empty())
      log = make_str(lines);
  }
  Ref by_name;
  if (surface_.errors->is_hand_written()) {
    by_name = Ref::own(PyDict_New());
    for (size_t index = 0; index < function_.signature.count; ++index) {
      if (values_[index] != nullptr)
        check(PyDict_SetItemString(by_name.get(), function_.signature.name(index), values_[index]));
    }
  }
  return surface_.errors->raise({kModule.swap_success(status), detail_, function_.name,
                                 std::move(log), std::move(results), by_name});
}

Ref Arguments::check_status(PyObject* status, int excused) const {
  const auto number = static_cast<int>(to_integer(status, {sizeof(int), Sign::Either}));
  const int seen = kModule.swap_success(number);
  return seen == 0 || seen == excused ? make_int(uint64_t{0}) : surface_.errors->raise({number});
}

}  // namespace bindings
