#include "structs/kernel_arguments.hpp"

#include <algorithm>
#include <array>

#include "python/buffers.hpp"
#include "python/helpers.hpp"
#include "python/items.hpp"
#include "structs/struct.hpp"
#include "values/cells.hpp"

namespace bindings {
namespace {

enum class Form : uint8_t { Integer, Pointer, Float, Double, Bool, Character };

struct Scalar {
  char code;  // ctypes' own.
  Form form;
  size_t size;
};

// The commonest come first.
constexpr std::array kScalars{
    Scalar{'P', Form::Pointer, sizeof(void*)},
    Scalar{'i', Form::Integer, sizeof(int)},
    Scalar{'f', Form::Float, sizeof(float)},
    Scalar{'L', Form::Integer, sizeof(long)},
    Scalar{'l', Form::Integer, sizeof(long)},
    Scalar{'I', Form::Integer, sizeof(int)},
    Scalar{'d', Form::Double, sizeof(double)},
    Scalar{'?', Form::Bool, sizeof(bool)},
    Scalar{'h', Form::Integer, sizeof(short)},
    Scalar{'H', Form::Integer, sizeof(short)},
    Scalar{'b', Form::Integer, 1},
    Scalar{'B', Form::Integer, 1},
    Scalar{'q', Form::Integer, sizeof(long long)},
    Scalar{'Q', Form::Integer, sizeof(long long)},
    Scalar{'c', Form::Character, 1},
    Scalar{'u', Form::Character, sizeof(wchar_t)},
};

// The class that was first seen for each. They are never freed.
std::array<std::atomic<PyObject*>, kScalars.size()> scalar_types;

Helper enum_base("_internal._enums.Enum");

[[gnu::noinline]] const Scalar& learn_scalar(PyObject* type) {
  const auto* cls = PyType_Check(type) ? reinterpret_cast<PyTypeObject*>(type) : nullptr;
  const bool is_scalar = cls != nullptr && cls->tp_base != nullptr &&
                         cls->tp_base->tp_name == kCtypesScalar &&
                         !std::string_view(cls->tp_name).ends_with("_be");
  const char code = is_scalar ? utf8(attribute(type, "_type_").get())[0] : '\0';
  const auto* found = std::ranges::find(kScalars, code, &Scalar::code);
  if (found == kScalars.end()) {
    fail(PyExc_TypeError,
         "expected None or one of ctypes' number types as its type, got " + repr(type));
  }
  PyObject* none = nullptr;
  if (scalar_types[found - kScalars.begin()].compare_exchange_strong(none, type)) Py_INCREF(type);
  return *found;
}

const Scalar& scalar_for(PyObject* type) {
  for (size_t index = 0; index < kScalars.size(); ++index) {
    if (scalar_types[index].load(std::memory_order_relaxed) == type) return kScalars[index];
  }
  return learn_scalar(type);
}

// The result of the value's getPtr(), where it has one.
std::optional<void*> storage_of(PyObject* value) {
  if (has_struct_class(value)) return as_struct(value).data;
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

void pack_scalar(PyObject* type, PyObject* value, std::byte* cell) {
  const Scalar& scalar = scalar_for(type);
  if (PyLong_CheckExact(value) || PyFloat_CheckExact(value)) [[likely]] {
    return pack_plain(scalar, value, cell);
  }
  if (Py_IS_TYPE(value, reinterpret_cast<PyTypeObject*>(type))) {
    Buffer buffer;
    buffer.acquire(value);
    std::memcpy(cell, buffer.data(), scalar.size);
  } else if (derives_from(Py_TYPE(value), kCtypesScalar)) {
    pack_plain(scalar, attribute(value, "value").get(), cell);
  } else {
    pack_plain(scalar, value, cell);
  }
}

// A value with no type is passed as the bytes that it stores.
void* pack_untyped(PyObject* value, std::byte* cell) {
  if (has_cell_class(value)) return as_cell(value).data;
  if (const std::optional<void*> storage = storage_of(value)) return *storage;
  if (is_ctypes_struct(value)) return keep_address(value).address;
  if (PyObject_TypeCheck(value, reinterpret_cast<PyTypeObject*>(enum_base.get())) == 0) {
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
  std::byte* cells = target + size() * sizeof(void*);
  for_each_of("kernel argument", size(), [&](size_t index) {
    PyObject* value = PyTuple_GET_ITEM(values_.get(), index);
    PyObject* type = PyTuple_GET_ITEM(types_.get(), index);
    std::byte* cell = cells + index * sizeof(uint64_t);
    if (type != Py_None) pack_scalar(type, value, cell);
    store(target + index * sizeof(void*), type != Py_None ? cell : pack_untyped(value, cell));
  });
}

}  // namespace bindings
