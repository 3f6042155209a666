#include "python/python.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>

#include "python/helpers.hpp"

namespace bindings {
namespace {

Helper size_error_class("_internal.utils.SizeError");

// Python's own conversions, such as int() of a NaN, cannot know whose argument they were given.
// An exception that the user's code raised has a traceback, and stays as it is.
void name_place(const std::string& place) {
  PyObject* type = PyErr_Occurred();
  const std::array kinds{PyExc_TypeError, PyExc_ValueError, PyExc_OverflowError, PyExc_IndexError,
                         PyExc_BufferError};
  if (place.empty() || std::ranges::find(kinds, type) == kinds.end()) return;
  const Ref error = take_error();
  if (attribute(error.get(), "__traceback__").get() != Py_None) return void(raise_error(error));
  PyErr_Format(type, "%s: %S", place.c_str(), error.get());
}

}  // namespace

bool is_named(PyObject* name, const char* text) {
  return PyUnicode_Check(name) && PyUnicode_CompareWithASCIIString(name, text) == 0;
}

std::string repr(PyObject* object) { return utf8(Ref::own(PyObject_Repr(object)).get()); }

const char* short_name(const char* name) {
  const char* dot = std::strrchr(name, '.');
  return dot != nullptr ? dot + 1 : name;
}

void fail(PyObject* type, std::string message) { throw Error{type, std::move(message)}; }

void fail_type(const std::string& wanted, PyObject* value) {
  fail(PyExc_TypeError, "expected " + wanted + ", got " + type_name(value));
}

PyObject* size_error() { return size_error_class.get(); }

void raise_current(const std::string& place) {
  try {
    throw;
  } catch (const PythonError&) {
    name_place(place);
  } catch (const Error& error) {
    const std::string message = place.empty() ? error.message : place + ": " + error.message;
    PyErr_Format(error.type, "%s", message.c_str());
  } catch (const abi::__forced_unwind&) {
    os::sleep_for_ever();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_SystemError, error.what());
  }
}

void restore_thread(PyThreadState* state) noexcept {
  without_unwinding([state] { PyEval_RestoreThread(state); });
}

Ref take_error() {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(value, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return Ref::own(value);
}

Ref raise_error(const Ref& error) {
  PyErr_SetObject(as_object(Py_TYPE(error.get())), error.get());
  return {};
}

Ref attribute(PyObject* object, const char* name) {
  return Ref::own(PyObject_GetAttr(object, Ref::own(PyUnicode_InternFromString(name)).get()));
}

Ref optional_attribute(PyObject* object, const char* name) {
  PyObject* found = nullptr;
  check(get_optional_attribute(object, Ref::own(PyUnicode_InternFromString(name)).get(), &found));
  return found != nullptr ? Ref::own(found) : Ref();
}

Ref call_object(PyObject* callable, std::initializer_list<PyObject*> arguments) {
  return Ref::own(without_unwinding(
      [&] { return PyObject_Vectorcall(callable, arguments.begin(), arguments.size(), nullptr); }));
}

Ref make_str(std::string_view text) {
  return Ref::own(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

PyObject* intern(const char* text) { return Ref::own(PyUnicode_InternFromString(text)).release(); }

std::string utf8(PyObject* text) {
  const Ref bytes = Ref::own(PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace"));
  return {PyBytes_AS_STRING(bytes.get()), static_cast<size_t>(PyBytes_GET_SIZE(bytes.get()))};
}

const char* type_name(PyObject* object) {
  return object == Py_None ? "None" : Py_TYPE(object)->tp_name;
}

}  // namespace bindings
