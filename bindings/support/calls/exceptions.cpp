#include "calls/exceptions.hpp"

#include <algorithm>
#include <array>

#include "calls/module.hpp"
#include "core/numbers.hpp"
#include "objects/classes.hpp"

namespace bindings {
namespace {

constexpr Width kStatusWidth{sizeof(int), Sign::Either};

Ref name_of(int status) {
  const std::span<const Member> members = kModule.status->members;
  const auto found = std::ranges::find(
      members, status, [](const Member& member) { return static_cast<int>(member.value); });
  const std::string number = std::to_string(status);
  return make_str((found != members.end() ? found->name : "UNLISTED_" + number) + " (" + number +
                  ")");
}

// An exception may be made, or unpickled, on a machine that lacks the library.
Ref message_of(int status) {
  const char* text = nullptr;
  try {
    if (kModule.describe != nullptr) text = kModule.describe(status);
  } catch (const PythonError&) {
    if (PyErr_ExceptionMatches(PyExc_RuntimeError) == 0) throw;
    PyErr_Clear();
  }
  return text != nullptr ? make_str(text) : name_of(status);
}

void set_status(PyObject* exception, int status) {
  static Lazy<Ref> lazy;
  const Ref& key = lazy.get([] { return Ref::own(PyUnicode_InternFromString("status")); });
  check(PyObject_GenericSetAttr(exception, key.get(), make_int(int64_t{status}, true).get()));
}

PyObject* initialize(PyObject* /*unused*/, PyObject* const* values, Py_ssize_t count,
                     PyObject* names) {
  return guarded([&] {
    std::array<PyObject*, 2> given{};
    Signature{"self\0status", 2, 2}.bind(values, count, names, given.data());
    const auto status = static_cast<int>(to_integer(given[1], kStatusWidth));
    call_object(attribute(PyExc_Exception, "__init__").get(), {given[0], message_of(status).get()});
    set_status(given[0], status);
    return Ref::none();
  });
}

PyObject* reduce(PyObject* /*unused*/, PyObject* self) {
  return guarded([&] {
    const Ref state =
        call_object(reinterpret_cast<PyObject*>(&PyDict_Type), {attribute(self, "__dict__").get()});
    check(PyDict_SetItemString(state.get(), "args", attribute(self, "args").get()));
    return Ref::own(
        Py_BuildValue("O(O)O", Py_TYPE(self), attribute(self, "status").get(), state.get()));
  });
}

Ref base_namespace() {
  static std::array methods{
      fast_method("__init__", initialize, "__init__(self, status)\n--\n\n"),
      PyMethodDef{"__reduce__", reduce, METH_O, "__reduce__(self, /)\n--\n\n"}};
  Ref names = Ref::own(PyDict_New());
  for (PyMethodDef& method : methods) {
    const Ref function = Ref::own(PyCFunction_New(&method, nullptr));
    check(PyDict_SetItemString(names.get(), method.ml_name,
                               Ref::own(PyInstanceMethod_New(function.get())).get()));
  }
  return names;
}

// inspect finds the signature in the text that the class was made with.
Ref make_base(const Exception& info) {
  const std::string signature = std::string(short_name(info.name)) + "(status)\n--\n\n";
  Ref base = Ref::own(
      PyErr_NewExceptionWithDoc(info.name, signature.c_str(), nullptr, base_namespace().get()));
  check(PyObject_SetAttrString(base.get(), "__doc__", make_str(info.doc).get()));
  return base;
}

const Ref& exception_class(Exception& info) {
  return info.made.get([&] {
    Exception& base = *kModule.exceptions.front();
    if (&info == &base) return make_base(info);
    return Ref::own(
        PyErr_NewExceptionWithDoc(info.name, info.doc, exception_class(base).get(), nullptr));
  });
}

}  // namespace

Ref make_exception_attribute(void* info) { return exception_class(*static_cast<Exception*>(info)); }

Ref raise_status(int status) {
  const auto found = std::ranges::find(kModule.exceptions, status, &Exception::status);
  PyObject* type =
      exception_class(found != kModule.exceptions.end() ? **found : *kModule.exceptions.front())
          .get();
  const Ref arguments = Ref::own(PyTuple_Pack(1, message_of(status).get()));
  const newfunc make = reinterpret_cast<PyTypeObject*>(PyExc_Exception)->tp_new;
  const Ref exception =
      Ref::own(make(reinterpret_cast<PyTypeObject*>(type), arguments.get(), nullptr));
  set_status(exception.get(), status);
  PyErr_SetObject(type, exception.get());
  return {};
}

Ref check_status(PyObject* status, int excused) {
  const auto number = static_cast<int>(to_integer(status, kStatusWidth));
  return number == 0 || number == excused ? make_int(uint64_t{0}) : raise_status(number);
}

}  // namespace bindings
