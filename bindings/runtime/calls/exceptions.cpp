#include "calls/exceptions.hpp"

#include "calls/module.hpp"
#include "values/enums.hpp"

namespace bindings {
namespace {

Helper not_found("_internal.utils.FunctionNotFoundError");

// An exception may be made, or unpickled, on a machine that lacks the library.
PyObject* describe(PyObject* /*self*/, PyObject* status) {
  PyObject* found = guarded([&] {
    const auto number = static_cast<int>(to_integer(status, {sizeof(int), Sign::Either}));
    const char* text = kModule.describe != nullptr ? kModule.describe(number) : nullptr;
    return make_str(text != nullptr ? text : "");
  });
  if (found != nullptr || PyErr_ExceptionMatches(PyExc_RuntimeError) == 0) return found;
  PyErr_Clear();
  return PyUnicode_FromString("");
}

Ref make_base(const Exception& info) {
  static PyMethodDef method{"describe", describe, METH_O, nullptr};
  const auto& [attribute, keyword, values, message] = info.family->detail;
  const Ref name = info.doc != nullptr ? make_str(info.name) : package_attribute(info.name);
  return Ref::own(PyObject_CallFunction(
      package_attribute("_internal._exceptions.define_base").get(), "OzzONzzOz", name.get(),
      info.doc, info.family->message, kModule.status->type, PyCFunction_New(&method, nullptr),
      attribute, keyword, values != nullptr ? as_object(values->type) : Py_None, message));
}

// What __init__ makes where the library's text is all the message, in a third of its time. Monitors
// meet such failures at each poll. Empty where there is no text.
Ref make_plain(PyObject* type, const Failure& failure) {
  const Ref status = make_int(int64_t{failure.status}, true);
  const Ref text = Ref::own(describe(nullptr, status.get()));
  if (PyUnicode_GET_LENGTH(text.get()) == 0) return {};
  const Ref arguments = Ref::own(PyTuple_Pack(1, text.get()));
  Ref error = Ref::own(as_type(PyExc_Exception)->tp_new(as_type(type), arguments.get(), nullptr));
  static Lazy<std::array<PyObject*, 4>> lazy;
  const auto& keys = lazy.get([] {
    return std::array{intern("status"), intern("function"), intern("log"), intern("results")};
  });
  const std::array values{status, make_str(failure.function), make_str(""), Ref::own(PyDict_New())};
  for (size_t index = 0; index < keys.size(); ++index) {
    check(PyObject_GenericSetAttr(error.get(), keys[index], values[index].get()));
  }
  return error;
}

PyObject* class_for(const Errors& errors, int status) {
  const auto found = std::ranges::find(errors.classes, status, &Exception::status);
  return (found != errors.classes.end() ? *found : errors.classes.front()).type;
}

}  // namespace

Ref make_exception_attribute(void* descriptor) {
  Exception& info = *static_cast<Exception*>(descriptor);
  Exception& base = info.family->classes.front();
  if (info.type == nullptr && &info == &base) info.type = make_base(info).release();
  if (info.type == nullptr) {
    const Ref own = Ref::own(Py_BuildValue("{si}", "_status", info.status));
    info.type =
        Ref::own(PyErr_NewExceptionWithDoc(info.name, info.doc, base.type, own.get())).release();
  }
  return Ref::share(info.type);
}

Ref Errors::raise(const Failure& failure) const {
  PyObject* type = class_for(*this, failure.status);
  if (!is_hand_written() && message == nullptr && detail.attribute == nullptr && !failure.log &&
      !failure.results) {
    if (const Ref error = make_plain(type, failure)) return raise_error(error);
  }
  const Ref status = enum_member(*kModule.status, failure.status);
  const Ref function = make_str(failure.function);
  Ref reason = failure.log ? failure.log : make_str("");
  if (failure.arguments) {
    reason = call_object(attribute(type, "_explain").get(),
                         {status.get(), reason.get(), failure.arguments.get()});
  }
  PyObject* log = reason.get();
  PyObject* results = failure.results ? failure.results.get() : Py_None;
  const Ref second = failure.detail ? make_int(int64_t{*failure.detail}, true) : Ref::none();
  return raise_error(
      detail.attribute != nullptr
          ? call_object(type, {status.get(), second.get(), function.get(), log, results})
          : call_object(type, {status.get(), function.get(), log, results}));
}

void Errors::join_missing(const char* function) const {
  const int status = PyErr_ExceptionMatches(not_found.get()) != 0 ? no_function : no_library;
  if (status == 0 || PyErr_ExceptionMatches(PyExc_RuntimeError) == 0) return;
  guarded([&] {
    const Ref original = take_error();
    const Ref join = attribute(class_for(*this, status), "_join");
    return raise_error(call_object(
        join.get(),
        {original.get(), make_int(int64_t{status}, true).get(), make_str(function).get()}));
  });
}

}  // namespace bindings
