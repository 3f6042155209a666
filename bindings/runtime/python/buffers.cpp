#include "python/buffers.hpp"

#include <memory>

#include "os/memory.hpp"
#include "python/numbers.hpp"

namespace bindings {
namespace {

constexpr const char* kAddressForms = "an address, a contiguous buffer or None";

constexpr const char* kBufferCapsule = "cuda.bindings.buffer";

void require_contiguous(const Py_buffer& view) {
  if (PyBuffer_IsContiguous(&view, 'A') == 0) {
    fail(PyExc_ValueError, "expected a contiguous buffer, got one with gaps between its items");
  }
}

// In a format, the names of fields stand between colons.
bool holds_objects(PyObject* owner) {
  Py_buffer view;
  if (PyObject_GetBuffer(owner, &view, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();  // Some of NumPy's types have no format.
    const Ref dtype = optional_attribute(owner, "dtype");
    return dtype && optional_attribute(dtype.get(), "hasobject").get() == Py_True;
  }
  bool found = false;
  bool is_name = false;
  for (const char each : std::string_view(view.format != nullptr ? view.format : "")) {
    is_name ^= each == ':';
    found |= each == 'O' && !is_name;
  }
  PyBuffer_Release(&view);
  return found;
}

// By its address, since a memoryview or an array may stand between.
bool is_shared_byte(const Py_buffer& view) {
  if (view.len != 1) return false;
  const Ref shared = Ref::own(PyBytes_FromStringAndSize(static_cast<const char*>(view.buf), 1));
  return PyBytes_AS_STRING(shared.get()) == view.buf || is_shared_bytes(view.obj);
}

Ref encoded_text(PyObject* object) {
  if (PyBytes_Check(object)) return Ref::share(object);
  if (PyByteArray_Check(object)) return Ref::own(PyBytes_FromObject(object));
  if (PyUnicode_Check(object)) {
    PyObject* bytes = PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape");
    if (bytes != nullptr || PyErr_ExceptionMatches(PyExc_UnicodeError) == 0) return Ref::own(bytes);
    PyErr_Clear();
    fail(PyExc_ValueError, "expected text that UTF-8 can encode, got a lone surrogate");
  }
  if (!optional_attribute(object, "__fspath__")) fail_type("bytes, a str or a path", object);
  const Ref path = Ref::own(PyOS_FSPath(object));
  return PyBytes_Check(path.get()) ? path : Ref::own(PyUnicode_EncodeFSDefault(path.get()));
}

}  // namespace

const Py_buffer* view_kept_by(PyObject* keeper) {
  if (PyMemoryView_Check(keeper)) return PyMemoryView_GET_BUFFER(keeper);
  if (PyCapsule_IsValid(keeper, kBufferCapsule) == 0) return nullptr;
  return static_cast<Py_buffer*>(PyCapsule_GetPointer(keeper, kBufferCapsule));
}

bool gives_buffer(PyObject* object) {
  if (is_byte_string(object)) return true;
  Py_buffer view;
  if (PyObject_CheckBuffer(object) == 0) return false;
  if (PyObject_GetBuffer(object, &view, PyBUF_STRIDES) != 0) return PyErr_Clear(), false;
  PyBuffer_Release(&view);
  return true;
}

// Existing programs fill `bytes` and frozen arrays in place, whose pages can be written.
void require_writable(const Py_buffer& view, bool is_strict) {
  if (view.len == 0 || view.obj == nullptr) return;
  if (view.readonly != 0 &&
      (is_strict || (!PyBytes_Check(view.obj) && !os::try_copy(view.buf, view.buf, 1)))) {
    fail(PyExc_ValueError,
         std::string("expected a writable buffer, got a read-only ") + type_name(view.obj));
  }
  // Only now is its byte known to be readable.
  if (view.readonly != 0 && is_shared_byte(view)) {
    fail(PyExc_ValueError, "Python shares all one-byte bytes objects; pass a bytearray");
  }
  if (std::cmp_greater_equal(view.itemsize, sizeof(void*)) && holds_objects(view.obj)) {
    fail(PyExc_TypeError, "expected a buffer of plain data, got an array of Python objects");
  }
}

std::optional<void*> address_in(PyObject* object) {
  if (object == Py_None) return nullptr;
  // A NumPy integer is a buffer too, but it means its value. An array, even of rank 0, does not.
  const bool is_scalar = PyIndex_Check(object) != 0 && !has_length(object);
  if (!is_scalar && PyObject_CheckBuffer(object) != 0) return std::nullopt;
  if (PyFloat_Check(object) || has_length(object)) fail_type(kAddressForms, object);
  return reinterpret_cast<void*>(convert_integer(object, kWidthOf<uintptr_t>, kAddressForms));
}

void Buffer::acquire(PyObject* object) {
  check(PyObject_GetBuffer(object, &view_, PyBUF_STRIDES));
  if (!is_byte_string(object)) require_contiguous(view_);
}

KeptBuffer keep_buffer(PyObject* object) {
  // The collector can see through a memoryview. But that asks for the items' format, and types
  // such as bfloat16 have none.
  if (PyObject* visible = PyMemoryView_FromObject(object)) {
    return {Ref::own(visible), *PyMemoryView_GET_BUFFER(visible)};
  }
  PyErr_Clear();
  auto* view = new Py_buffer{};
  Ref capsule = Ref::own(PyCapsule_New(view, kBufferCapsule, [](PyObject* self) {
    PyBuffer_Release(std::unique_ptr<Py_buffer>(const_cast<Py_buffer*>(view_kept_by(self))).get());
  }));
  check(PyObject_GetBuffer(object, view, PyBUF_STRIDES));
  return {std::move(capsule), *view};
}

KeptAddress keep_address(PyObject* object) {
  if (const std::optional<void*> address = address_in(object)) return {*address};
  auto [keeper, view] = keep_buffer(object);
  require_contiguous(view);
  return {view.buf, std::move(keeper), static_cast<size_t>(view.len)};
}

void* to_view_address(PyObject* object) {
  const uintptr_t number = to_integer(object, kWidthOf<uintptr_t>);
  auto* address = reinterpret_cast<void*>(number);
  if (char byte = 0; number != 0 && number <= UINT32_MAX && !os::try_copy(&byte, address, 1)) {
    fail(PyExc_ValueError, "_ptr is " + std::to_string(number) +
                               ", where there is no memory; give fields as keywords");
  }
  return address;
}

std::span<std::byte> bytes_kept_by(PyObject* keeper) {
  const Py_buffer* view = view_kept_by(keeper);
  if (view == nullptr) return {};
  return {static_cast<std::byte*>(view->buf), static_cast<size_t>(view->len)};
}

Ref to_text(PyObject* object) {
  Ref bytes = encoded_text(object);
  const std::string_view text(PyBytes_AS_STRING(bytes.get()), PyBytes_GET_SIZE(bytes.get()));
  // The names that CUDA returns end in a NUL and padding, and may be passed back as they are.
  const size_t end = text.find('\0');
  if (text.find_first_not_of(std::string_view(" \0", 2), end) != std::string_view::npos) {
    fail(PyExc_ValueError, "the NUL at byte " + std::to_string(end) + " would cut this text short");
  }
  return bytes;
}

}  // namespace bindings
