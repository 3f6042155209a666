// All that differs between versions and builds of CPython, or that it does not promise.
// enum_classes.cpp has what Python's enum module keeps to itself.
#pragma once

#include <Python.h>

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>

#if defined(Py_GIL_DISABLED) && PY_VERSION_HEX < 0x030E0000
#error "A free-threaded Python must be 3.14 or later."
#endif

namespace bindings {

// For members that a call holds on to: they stay where they were made.
struct Pinned {
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned() = default;
};

#ifdef Py_GIL_DISABLED

inline constexpr bool kHasGil = false;

// Guards a few instructions that run no Python code. Where there is a GIL, that does it.
// Unlike a PyMutex, it is never held by a thread that Python has stopped, so a fork finds it open.
using Mutex = std::mutex;

// The object's own lock, so all extension modules take the same one. Like the GIL, it lapses
// while the thread waits for something else.
class ObjectLock : Pinned {
 public:
  explicit ObjectLock(PyObject* object) { PyCriticalSection_Begin(&section_, object); }
  ~ObjectLock() { PyCriticalSection_End(&section_); }

 private:
  PyCriticalSection section_;
};

// Takes a reference to an object that another thread may be dropping.
inline void allow_try_share(PyObject* object) { PyUnstable_EnableTryIncRef(object); }
inline bool try_share(PyObject* object) { return PyUnstable_TryIncRef(object) != 0; }

// For what is never freed and is shared by all threads, which would contend for its count.
inline void make_immortal(PyObject* object) { Py_SET_REFCNT(object, Py_ssize_t{UINT32_MAX} + 1); }

#else

inline constexpr bool kHasGil = true;

struct Mutex {
  void lock() {}
  void unlock() {}
};

struct ObjectLock : Pinned {
  explicit ObjectLock(PyObject* /*object*/) {}
};

inline void allow_try_share(PyObject* /*object*/) {}
inline bool try_share(PyObject* object) { return Py_NewRef(object) != nullptr; }
inline void make_immortal(PyObject* /*object*/) {}

#endif

// Whether a dead object may be used again, which saves allocating one. That needs the GIL, and it
// would hide faults from AddressSanitizer.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool kRecycles = false;
#else
inline constexpr bool kRecycles = kHasGil;
#endif

// Reads a non-negative int of up to two digits, which covers sizes and addresses, with no call.
[[gnu::always_inline]] inline bool read_digits(PyObject* object, int64_t& value) {
  const auto* number = reinterpret_cast<const PyLongObject*>(object);
#if PY_VERSION_HEX >= 0x030C0000
  const bool is_negative = (number->long_value.lv_tag & _PyLong_SIGN_MASK) == 2;
  const size_t count = is_negative ? SIZE_MAX : number->long_value.lv_tag >> _PyLong_NON_SIZE_BITS;
  const digit* digits = number->long_value.ob_digit;
#else
  const auto count = static_cast<size_t>(Py_SIZE(object));
  const digit* digits = number->ob_digit;
#endif
  if (count > 2) return false;
  value = count == 0 ? 0 : digits[0];
  if (count == 2) value |= static_cast<int64_t>(digits[1]) << PyLong_SHIFT;
  return true;
}

// The same for an object that may be no int.
[[gnu::always_inline]] inline bool read_small_int(PyObject* object, int64_t& value) {
  return PyLong_Check(object) && read_digits(object, value);
}

// Replaces the item of a tuple that nobody else holds, and returns the old one. Callers unpack a
// pair at once, so using it again, as zip() does, saves allocating one.
inline PyObject* exchange_item(PyObject* tuple, Py_ssize_t index, PyObject* item) {
  PyObject* replaced = PyTuple_GET_ITEM(tuple, index);
  PyTuple_SET_ITEM(tuple, index, item);
#if PY_VERSION_HEX >= 0x030E0000
  reinterpret_cast<PyTupleObject*>(tuple)->ob_hash = -1;
#endif
  return replaced;
}

// A table for tp_methods that also leads to `data`, since before 3.12 a class has no room for any.
// Looking in the class's dict instead would slow the making of each handle. It is never freed.
inline PyMethodDef* methods_with(const void* data, std::span<const PyMethodDef> methods) {
  auto* table = new PyMethodDef[methods.size() + 2]{};
  table->ml_doc = static_cast<const char*>(data);
  std::ranges::copy(methods, table + 1);
  return table + 1;
}

inline const void* data_of(const PyTypeObject* type) { return type->tp_methods[-1].ml_doc; }

// ctypes is known by the names of its private classes, since importing it is slow.
inline bool derives_from(const PyTypeObject* type, std::string_view base) {
  while (type != nullptr && type->tp_name != base) type = type->tp_base;
  return type != nullptr;
}

inline constexpr std::string_view kCtypesScalar = "_ctypes._SimpleCData";

inline bool is_ctypes_struct(PyObject* object) {
  return derives_from(Py_TYPE(object), "_ctypes.Structure") ||
         derives_from(Py_TYPE(object), "_ctypes.Union");
}

// An attribute of a class or of its bases, with no error where there is none. It is borrowed.
inline PyObject* find_on_type(PyObject* object, PyObject* name) {
  return _PyType_Lookup(Py_TYPE(object), name);
}

// As PyObject_GetOptionalAttr, which makes no exception only to drop it.
inline int get_optional_attribute(PyObject* object, PyObject* name, PyObject** found) {
#if PY_VERSION_HEX >= 0x030D0000
  return PyObject_GetOptionalAttr(object, name, found);
#else
  return _PyObject_LookupAttr(object, name, found);
#endif
}

// Unlike PyGILState_Check, it is right in a process that has had several interpreters.
inline bool holds_gil() {
#if PY_VERSION_HEX >= 0x030D0000
  const PyThreadState* running = PyThreadState_GetUnchecked();
#else
  const PyThreadState* running = _PyThreadState_UncheckedGet();
#endif
  return running != nullptr && running == PyGILState_GetThisThreadState();
}

inline bool is_finalizing() {
#if PY_VERSION_HEX >= 0x030D0000
  return Py_IsFinalizing() != 0;
#else
  return _Py_IsFinalizing() != 0;
#endif
}

// The slots that all extension modules of this package share.
inline PyModuleDef_Slot* module_slots(int (*execute)(PyObject*)) {
  static PyModuleDef_Slot slots[] = {
      {Py_mod_exec, reinterpret_cast<void*>(execute)},
#ifdef Py_mod_multiple_interpreters
      // Classes and function tables are kept per process.
      {Py_mod_multiple_interpreters, Py_MOD_MULTIPLE_INTERPRETERS_NOT_SUPPORTED},
#endif
#ifdef Py_mod_gil
      {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
      {0, nullptr},
  };
  return slots;
}

}  // namespace bindings
