#include "calls/exceptions.hpp"

#include <algorithm>
#include <array>

#include "calls/module.hpp"
#include "core/numbers.hpp"
#include "objects/classes.hpp"

namespace bindings {
namespace {

constexpr Width kStatusWidth{sizeof(int), Sign::Either};

// Fills in {name}, {status} and {text}.
std::string format(std::string pattern, const Enumeration& values, int status,
                   std::string_view text) {
  const auto found = std::ranges::find(
      values.members, status, [](const Member& member) { return static_cast<int>(member.value); });
  const std::string number = std::to_string(status);
  const auto fill = [&](std::string_view key, std::string_view value) {
    if (const size_t at = pattern.find(key); at != std::string::npos) {
      pattern.replace(at, key.size(), value);
    }
  };
  fill("{name}", found != values.members.end() ? found->name : "UNLISTED_" + number);
  fill("{status}", number);
  fill("{text}", text);
  return pattern;
}

Ref message_of(int status, int detail) {
  const std::string_view text = describe_status(status);
  if (!text.empty() && kModule.message == nullptr && detail == kNoDetail) return make_str(text);
  const char* pattern = text.empty()                 ? "{name} ({status})"
                        : kModule.message != nullptr ? kModule.message
                                                     : "{text}";
  std::string message = format(pattern, *kModule.status, status, text);
  if (detail != kNoDetail && kModule.detail.message != nullptr) {
    message += format(kModule.detail.message, *kModule.detail.values, detail, "");
  }
  return make_str(message);
}

void set_status(PyObject* exception, int status, int detail) {
  static Lazy<PyObject*> key;
  check(PyObject_GenericSetAttr(exception, key.get([] { return intern("status"); }),
                                make_int(int64_t{status}, true).get()));
  if (kModule.detail.attribute == nullptr) return;
  const Ref second = detail != kNoDetail ? make_int(int64_t{detail}, true) : Ref::none();
  check(PyObject_SetAttrString(exception, kModule.detail.attribute, second.get()));
}

PyObject* initialize(PyObject* /*unused*/, PyObject* const* values, Py_ssize_t count,
                     PyObject* names) {
  return guarded([&] {
    std::array<PyObject*, 3> given{};
    const uint16_t most = kModule.detail.attribute != nullptr ? 3 : 2;
    Signature{kModule.detail.keywords, most, 2}.bind(values, count, names, given.data());
    const auto status = static_cast<int>(to_integer(given[1], kStatusWidth));
    const int detail = given[2] != nullptr && given[2] != Py_None
                           ? static_cast<int>(to_integer(given[2], kStatusWidth))
                           : kNoDetail;
    call_object(attribute(PyExc_Exception, "__init__").get(),
                {given[0], message_of(status, detail).get()});
    set_status(given[0], status, detail);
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

std::string parameters() {
  if (kModule.detail.attribute == nullptr) return "status";
  return "status, " + std::string(Signature{kModule.detail.keywords, 3, 2}.name(2)) + "=None";
}

Ref base_namespace() {
  static const std::string doc = "__init__(self, " + parameters() + ")\n--\n\n";
  static std::array methods{
      fast_method("__init__", initialize, doc.c_str()),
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
  const std::string signature =
      std::string(short_name(info.name)) + "(" + parameters() + ")\n--\n\n";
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

// An exception may be made, or unpickled, on a machine that lacks the library.
std::string_view describe_status(int status) {
  try {
    const char* text = kModule.describe != nullptr ? kModule.describe(status) : nullptr;
    if (text != nullptr) return text;
  } catch (const PythonError&) {
    if (PyErr_ExceptionMatches(PyExc_RuntimeError) == 0) throw;
    PyErr_Clear();
  }
  return {};
}

Ref raise_status(int status, int detail) {
  const auto found = std::ranges::find(kModule.exceptions, status, &Exception::status);
  PyObject* type =
      exception_class(found != kModule.exceptions.end() ? **found : *kModule.exceptions.front())
          .get();
  const Ref arguments = Ref::own(PyTuple_Pack(1, message_of(status, detail).get()));
  const newfunc make = reinterpret_cast<PyTypeObject*>(PyExc_Exception)->tp_new;
  const Ref exception =
      Ref::own(make(reinterpret_cast<PyTypeObject*>(type), arguments.get(), nullptr));
  set_status(exception.get(), status, detail);
  PyErr_SetObject(type, exception.get());
  return {};
}

Ref check_status(PyObject* status, int excused) {
  const auto number = static_cast<int>(to_integer(status, kStatusWidth));
  return number == 0 || number == excused ? make_int(uint64_t{0}) : raise_status(number);
}

}  // namespace bindings
