#include "core/python.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <new>

namespace bindings {
namespace {

// Before 3.14, Python ends a daemon thread at shutdown by unwinding its stack. That would run
// destructors without the GIL, so the thread sleeps instead, as it does from 3.14 on.
[[noreturn]] void sleep_for_ever() {
  while (true) pause();
}

}  // namespace

void fail(PyObject* type, std::string message) { throw Error{type, std::move(message)}; }

void fail_type(const std::string& wanted, PyObject* value) {
  fail(PyExc_TypeError, "expected " + wanted + ", got " + type_name(value));
}

// The module keeps the class alive.
PyObject* size_error() { return package_attribute("_internal.utils.SizeError").get(); }

void raise_current(const std::string& place) {
  try {
    throw;
  } catch (const PythonError&) {
    return;
  } catch (const Error& error) {
    const std::string message = place.empty() ? error.message : place + ": " + error.message;
    PyErr_Format(error.type, "%s", message.c_str());
  } catch (const abi::__forced_unwind&) {
    sleep_for_ever();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_SystemError, error.what());
  }
}

void restore_thread(PyThreadState* state) noexcept {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    sleep_for_ever();
  }
}

Ref attribute(PyObject* object, const char* name) {
  return Ref::own(PyObject_GetAttrString(object, name));
}

Ref optional_attribute(PyObject* object, const char* name) {
  if (PyObject* found = PyObject_GetAttrString(object, name)) return Ref::own(found);
  if (PyErr_ExceptionMatches(PyExc_AttributeError) == 0) throw PythonError{};
  PyErr_Clear();
  return {};
}

Ref call_object(PyObject* callable, std::initializer_list<PyObject*> arguments) {
  return Ref::own(PyObject_Vectorcall(callable, arguments.begin(), arguments.size(), nullptr));
}

Ref make_str(const std::string& text) {
  return Ref::own(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

std::string utf8(PyObject* text) {
  const Ref bytes = Ref::own(PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace"));
  return {PyBytes_AS_STRING(bytes.get()), static_cast<size_t>(PyBytes_GET_SIZE(bytes.get()))};
}

const char* type_name(PyObject* object) {
  return object == Py_None ? "None" : Py_TYPE(object)->tp_name;
}

Ref package_attribute(const std::string& path) {
  const size_t dot = path.rfind('.');
  const Ref module =
      Ref::own(PyImport_ImportModule(("cuda.bindings." + path.substr(0, dot)).c_str()));
  return attribute(module.get(), path.c_str() + dot + 1);
}

PyModuleDef_Slot* module_slots(int (*execute)(PyObject*)) {
  static auto slots = std::to_array<PyModuleDef_Slot>({
      {Py_mod_exec, reinterpret_cast<void*>(execute)},
#ifdef Py_mod_multiple_interpreters
      // Classes and function tables are kept per process.
      {Py_mod_multiple_interpreters, Py_MOD_MULTIPLE_INTERPRETERS_NOT_SUPPORTED},
#endif
#ifdef Py_mod_gil
      {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
      {0, nullptr},
  });
  return slots.data();
}

}  // namespace bindings
