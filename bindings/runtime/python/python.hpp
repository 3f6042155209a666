// References, errors and the GIL. Inside the run-time library a failure is a C++ exception, so
// destructors free whatever a half-finished call had converted.
#pragma once

#include <Python.h>

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "os/threads.hpp"
#include "python/cpython.hpp"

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

// The last part of a dotted name.
const char* short_name(const char* name);
// The same as a piece of a message, so that it costs nothing until there is one.
struct Short {
  const char* name;
  friend std::string operator+(const std::string& left, Short right) {
    return left + short_name(right.name);
  }
};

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

// Runs `body`, and starts the message of its Error with what `place` gives by then.
template <typename Place, typename Body>
decltype(auto) within(Place place, Body body) {
  try {
    return body();
  } catch (Error& error) {
    error.message = place() + ": " + error.message;
    throw;
  }
}

// Calls visit(index) for each of so many things, such as "item".
template <typename Visit>
void for_each_of(const char* thing, size_t count, Visit visit) {
  size_t index = 0;
  within([&] { return thing + (" " + std::to_string(index)); },
         [&] {
           for (; index < count; ++index) visit(index);
         });
}

// Runs `body` for a caller that is C, and so needs `failure` in place of an exception.
// `place` holds the pieces of what its message starts with.
template <typename Value, typename Body, typename... Pieces>
requires(!std::is_invocable_v<Value>) Value guarded(Value failure, Body body, Pieces... place) {
  try {
    return body();
  } catch (...) {
    raise_current((std::string() + ... + place));
    return failure;
  }
}

template <std::invocable Body, typename... Pieces>
PyObject* guarded(Body body, Pieces... place) {
  return guarded<PyObject*>(
      nullptr, [&] { return body().release(); }, place...);
}

// Python's error as an object, and back. The second returns nothing.
Ref take_error();
Ref raise_error(const Ref& error);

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
std::string repr(PyObject* object);

template <typename Target>
PyType_Slot slot(int id, Target* target) {
  return {id, const_cast<void*>(reinterpret_cast<const void*>(target))};
}

inline PyTypeObject* as_type(PyObject* object) { return reinterpret_cast<PyTypeObject*>(object); }
inline PyObject* as_object(PyTypeObject* type) { return reinterpret_cast<PyObject*>(type); }

// Cleaning up may run Python code, while an error is on its way out.
class SavedError : Pinned {
 public:
  SavedError() { PyErr_Fetch(&type_, &value_, &traceback_); }
  ~SavedError() { PyErr_Restore(type_, value_, traceback_); }

 private:
  PyObject* type_ = nullptr;
  PyObject* value_ = nullptr;
  PyObject* traceback_ = nullptr;
};

// Runs a C API function that may run Python code. Before 3.14, Python ends a daemon thread at
// shutdown by unwinding its stack. That would run destructors without the GIL, so the thread sleeps
// instead, as it does from 3.14 on.
template <typename Body>
auto without_unwinding(Body body) noexcept {
  try {
    return body();
  } catch (...) {
    os::sleep_for_ever();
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
