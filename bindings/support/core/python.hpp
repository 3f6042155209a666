// References, errors and the GIL. Inside the support library a failure is a C++ exception, so
// destructors free whatever a half-finished call had converted.
#pragma once

#include <Python.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "core/cpython.hpp"

namespace bindings {

// Python's error indicator is set.
struct PythonError {};

// An error that is not yet raised, so that callers can say where it happened.
struct Error {
  PyObject* type = nullptr;
  std::string message;
  bool names_its_argument = false;
};

[[noreturn]] void fail(PyObject* type, std::string message);
// A TypeError: "expected `wanted`, got" the value's type.
[[noreturn]] void fail_type(const std::string& wanted, PyObject* value);
// The class of errors for a count or a size beyond what was passed.
PyObject* size_error();

// Sets Python's error from the C++ exception in flight. `place` starts an Error's message.
void raise_current(const std::string& place);

class Ref {
 public:
  Ref() = default;
  Ref(const Ref& other) : object_(Py_XNewRef(other.object_)) {}
  Ref(Ref&& other) noexcept : object_(other.release()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() { Py_XDECREF(object_); }

  // Takes over the result of a C API function, and throws where that failed.
  static Ref own(PyObject* object) {
    if (object == nullptr) throw PythonError{};
    return Ref(object);
  }
  static Ref share(PyObject* object) { return Ref(Py_XNewRef(object)); }
  static Ref none() { return share(Py_None); }

  [[nodiscard]] PyObject* get() const { return object_; }
  [[nodiscard]] PyObject* release() { return std::exchange(object_, nullptr); }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  explicit Ref(PyObject* object) : object_(object) {}

  PyObject* object_ = nullptr;
};

inline void check(int status) {
  if (status < 0) throw PythonError{};
}

// Runs `body` for a caller that is C, and so needs `failure` in place of an exception.
template <typename Value, typename Body>
Value guarded(Value failure, Body body) {
  try {
    return body();
  } catch (...) {
    raise_current("");
    return failure;
  }
}

template <typename Body>
PyObject* guarded(Body body) {
  return guarded<PyObject*>(nullptr, [&] { return body().release(); });
}

Ref attribute(PyObject* object, const char* name);
// Empty where there is no such attribute.
Ref optional_attribute(PyObject* object, const char* name);
Ref call_object(PyObject* callable, std::initializer_list<PyObject*> arguments);
Ref make_str(std::string_view text);
// An interned str, which is never freed.
PyObject* intern(const char* text);
inline Ref make_bool(bool value) { return Ref::share(value ? Py_True : Py_False); }
std::string utf8(PyObject* text);
const char* type_name(PyObject* object);
// Whether `name`, which may be any object, is that str.
bool is_named(PyObject* name, const char* text);
bool is_imported(const char* module);

[[noreturn]] void sleep_for_ever();

// Runs a C API function that may run Python code. Before 3.14, Python ends a daemon thread at
// shutdown by unwinding its stack. That would run destructors without the GIL, so the thread sleeps
// instead, as it does from 3.14 on.
template <typename Body>
auto without_unwinding(Body body) noexcept {
  try {
    return body();
  } catch (...) {
    sleep_for_ever();
  }
}

// Takes the GIL back. During shutdown that never returns.
void restore_thread(PyThreadState* state) noexcept;

class ReleasedGil {
 public:
  ReleasedGil() : state_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() { restore_thread(state_); }

 private:
  PyThreadState* state_;
};

using FastFunction = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*);

inline PyMethodDef fast_method(const char* name, FastFunction function, const char* doc,
                               int flags = 0) {
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(function)),
          METH_FASTCALL | METH_KEYWORDS | flags, doc};
}

}  // namespace bindings
