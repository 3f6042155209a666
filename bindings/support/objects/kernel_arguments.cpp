#include "objects/kernel_arguments.hpp"

#include <array>

#include "core/items.hpp"
#include "core/memory.hpp"
#include "objects/classes.hpp"

namespace bindings {
namespace {

enum class Form : uint8_t { Integer, Pointer, Float, Double, Bool, Character };

struct Scalar {
  const char* name;
  Form form;
  size_t size;
};

// The commonest come first. ctypes' other integer names are aliases of these.
constexpr std::array kScalars{
    Scalar{"c_void_p", Form::Pointer, sizeof(void*)},
    Scalar{"c_int", Form::Integer, sizeof(int)},
    Scalar{"c_float", Form::Float, sizeof(float)},
    Scalar{"c_ulong", Form::Integer, sizeof(long)},
    Scalar{"c_long", Form::Integer, sizeof(long)},
    Scalar{"c_uint", Form::Integer, sizeof(int)},
    Scalar{"c_double", Form::Double, sizeof(double)},
    Scalar{"c_bool", Form::Bool, sizeof(bool)},
    Scalar{"c_short", Form::Integer, sizeof(short)},
    Scalar{"c_ushort", Form::Integer, sizeof(short)},
    Scalar{"c_byte", Form::Integer, 1},
    Scalar{"c_ubyte", Form::Integer, 1},
    Scalar{"c_longlong", Form::Integer, sizeof(long long)},
    Scalar{"c_ulonglong", Form::Integer, sizeof(long long)},
    Scalar{"c_char", Form::Character, 1},
    Scalar{"c_wchar", Form::Character, sizeof(wchar_t)},
};

struct Ctypes {
  std::array<Ref, kScalars.size()> scalars;
  Ref scalar_base;
  Ref aggregates;
  Ref enum_base;
};

const Ctypes& ctypes() {
  static Lazy<Ctypes> lazy;
  return lazy.get([] {
    const Ref module = Ref::own(PyImport_ImportModule("ctypes"));
    const auto get = [&](const char* name) { return attribute(module.get(), name); };
    Ctypes found;
    for (size_t index = 0; index < kScalars.size(); ++index) {
      found.scalars[index] = get(kScalars[index].name);
    }
    found.scalar_base = get("_SimpleCData");
    found.aggregates = Ref::own(PyTuple_Pack(2, get("Structure").get(), get("Union").get()));
    found.enum_base = attribute(Ref::own(PyImport_ImportModule("enum")).get(), "Enum");
    return found;
  });
}

bool is_instance(PyObject* object, const Ref& types) {
  const int found = PyObject_IsInstance(object, types.get());
  check(found);
  return found != 0;
}

const Scalar& scalar_for(const Ctypes& known, PyObject* type) {
  for (size_t index = 0; index < kScalars.size(); ++index) {
    if (known.scalars[index].get() == type) return kScalars[index];
  }
  fail(PyExc_TypeError, "expected None or one of ctypes' number types as its type, got " +
                            utf8(Ref::own(PyObject_Repr(type)).get()));
}

// The result of the value's getPtr(), where it has one.
std::optional<void*> storage_of(PyObject* value) {
  if (has_generated_class(value)) return as_instance(value).data;
  const Ref method = optional_attribute(value, "getPtr");
  if (!method) return std::nullopt;
  return reinterpret_cast<void*>(
      to_integer(call_object(method.get(), {}).get(), kWidthOf<uintptr_t>));
}

uint64_t to_character(PyObject* value, size_t size) {
  if (size == 1 && PyBytes_Check(value) && PyBytes_GET_SIZE(value) == 1) {
    return static_cast<unsigned char>(PyBytes_AS_STRING(value)[0]);
  }
  if (size > 1 && PyUnicode_Check(value) && PyUnicode_GET_LENGTH(value) == 1) {
    return PyUnicode_READ_CHAR(value, 0);
  }
  return convert_integer(value, {size, Sign::Either}, "one character or an int");
}

uint64_t to_pointer(PyObject* value) {
  if (value == Py_None) return 0;
  if (const std::optional<void*> storage = storage_of(value)) {
    return reinterpret_cast<uintptr_t>(*storage);
  }
  if (PyIndex_Check(value) == 0 || !address_in(value)) fail_type("an address", value);
  return to_integer(value, {sizeof(void*), Sign::Either});
}

[[gnu::always_inline]] inline void pack_plain(const Scalar& scalar, PyObject* value,
                                              std::byte* cell) {
  switch (scalar.form) {
    case Form::Integer:
      return store_integer(cell, scalar.size, to_integer(value, {scalar.size, Sign::Either}));
    case Form::Pointer:
      return store(cell, PyLong_Check(value) ? to_integer(value, {sizeof(void*), Sign::Either})
                                             : to_pointer(value));
    case Form::Float: return store(cell, static_cast<float>(to_double(value)));
    case Form::Double: return store(cell, to_double(value));
    case Form::Bool: return store(cell, value != Py_None && to_double(value) != 0);
    case Form::Character: return store_integer(cell, scalar.size, to_character(value, scalar.size));
  }
}

void pack_scalar(const Ctypes& known, PyObject* type, PyObject* value, std::byte* cell) {
  const Scalar& scalar = scalar_for(known, type);
  if (PyLong_CheckExact(value) || PyFloat_CheckExact(value)) [[likely]] {
    return pack_plain(scalar, value, cell);
  }
  if (Py_IS_TYPE(value, reinterpret_cast<PyTypeObject*>(type))) {
    Buffer buffer;
    buffer.acquire(value);
    std::memcpy(cell, buffer.data(), scalar.size);
  } else if (PyObject_TypeCheck(value, reinterpret_cast<PyTypeObject*>(known.scalar_base.get()))) {
    pack_plain(scalar, attribute(value, "value").get(), cell);
  } else {
    pack_plain(scalar, value, cell);
  }
}

// A value with no type is passed as the bytes that it stores.
void* pack_untyped(const Ctypes& known, PyObject* value, std::byte* cell) {
  if (const std::optional<void*> storage = storage_of(value)) return *storage;
  if (is_instance(value, known.aggregates)) return keep_address(value).address;
  if (!is_instance(value, known.enum_base)) {
    fail_type("a handle, a struct or an enum member where the type is None", value);
  }
  store(cell, static_cast<int>(to_enum(value, sizeof(int))));
  return cell;
}

// Converting a value can run Python code, which could change a list.
inline Ref snapshot(PyObject* sequence) {
  if (PyTuple_Check(sequence)) [[likely]]
    return Ref::share(sequence);
  if (!PyList_Check(sequence)) fail_type("tuples or lists in (values, types)", sequence);
  return Ref::own(PyList_AsTuple(sequence));
}

}  // namespace

KernelArgumentList::KernelArgumentList(PyObject* pair) {
  const Ref parts = snapshot(pair);
  if (PyTuple_GET_SIZE(parts.get()) != 2) {
    fail(PyExc_TypeError, "expected the pair (values, types), got a length of " +
                              std::to_string(PyTuple_GET_SIZE(parts.get())));
  }
  values_ = snapshot(PyTuple_GET_ITEM(parts.get(), 0));
  types_ = snapshot(PyTuple_GET_ITEM(parts.get(), 1));
  if (PyTuple_GET_SIZE(values_.get()) != PyTuple_GET_SIZE(types_.get())) {
    fail(PyExc_TypeError, "expected as many types as values (" + std::to_string(size()) +
                              "), got " + std::to_string(PyTuple_GET_SIZE(types_.get())));
  }
}

void KernelArgumentList::pack(std::byte* target) const {
  if (size() == 0) return;
  const Ctypes& known = ctypes();
  std::byte* cells = target + size() * sizeof(void*);
  size_t index = 0;
  try {
    for (; index < size(); ++index) {
      PyObject* value = PyTuple_GET_ITEM(values_.get(), index);
      PyObject* type = PyTuple_GET_ITEM(types_.get(), index);
      std::byte* cell = cells + index * sizeof(uint64_t);
      if (type != Py_None) pack_scalar(known, type, value, cell);
      store(target + index * sizeof(void*),
            type != Py_None ? cell : pack_untyped(known, value, cell));
    }
  } catch (Error& error) {
    error.message = "kernel argument " + std::to_string(index) + ": " + error.message;
    throw;
  }
}

}  // namespace bindings
