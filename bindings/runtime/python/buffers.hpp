// Python objects as memory: addresses, buffers and text.
#pragma once

#include <optional>
#include <span>

#include "python/python.hpp"

namespace bindings {

// What `object` says as an address: None, an int or a handle. Nothing where it is a buffer.
std::optional<void*> address_in(PyObject* object);

// Contiguous memory that its owner cannot move or free while this lives.
class Buffer : Pinned {
 public:
  Buffer() { view_.obj = nullptr; }
  ~Buffer() { release(); }

  void acquire(PyObject* object);
  void release() {
    if (view_.obj != nullptr) PyBuffer_Release(&view_);
  }

  [[nodiscard]] bool is_held() const { return view_.obj != nullptr; }
  [[nodiscard]] const Py_buffer& view() const { return view_; }
  [[nodiscard]] PyObject* owner() const { return view_.obj; }
  [[nodiscard]] void* data() const { return view_.buf; }
  [[nodiscard]] size_t size() const { return static_cast<size_t>(view_.len); }
  [[nodiscard]] bool is_of_bytes() const { return view_.itemsize == 1; }

 private:
  Py_buffer view_;
};

// CuPy and JAX offer a buffer, and refuse it for device memory.
bool gives_buffer(PyObject* object);

// Refuses a target that would crash the interpreter, and with `is_strict` any that is read-only.
void require_writable(const Py_buffer& view, bool is_strict);

// A buffer that lasts as long as its keeper. It may have gaps.
struct KeptBuffer {
  Ref keeper;
  const Py_buffer& view;
};
KeptBuffer keep_buffer(PyObject* object);

// An address that lasts: `keeper` holds the buffer, where it was one.
struct KeptAddress {
  void* address = nullptr;
  Ref keeper;
  size_t size = SIZE_MAX;
};
KeptAddress keep_address(PyObject* object);
// The buffer and the memory that such a keeper holds. None for any other object.
const Py_buffer* view_kept_by(PyObject* keeper);
std::span<std::byte> bytes_kept_by(PyObject* keeper);

// A constructor's `_ptr`. A small number with no memory behind it was meant as a value.
void* to_view_address(PyObject* object);

inline bool is_byte_string(PyObject* object) {
  return PyBytes_CheckExact(object) || PyByteArray_CheckExact(object);
}

// Programs fill `b" " * size` in place. Python shares such objects where they are short.
inline bool is_shared_bytes(PyObject* object) {
  return PyBytes_Check(object) && PyBytes_GET_SIZE(object) <= 1;
}

// Bytes, a bytearray, a str or a path, as a bytes object that C can read up to its NUL.
Ref to_text(PyObject* object);

}  // namespace bindings
