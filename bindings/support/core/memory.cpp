#include "core/memory.hpp"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <memory>

#include "core/numbers.hpp"

namespace bindings {
namespace {

constexpr const char* kAddressForms = "an address, a contiguous buffer or None";

constexpr const char* kBufferCapsule = "cuda.bindings.buffer";

void require_contiguous(const Py_buffer& view) {
  if (PyBuffer_IsContiguous(&view, 'A') == 0) {
    fail(PyExc_ValueError, "expected a contiguous buffer, got one with gaps between its items");
  }
}

// A memoryview asks for the items' format, and types such as bfloat16 have none.
KeptAddress keep_unformatted(PyObject* object) {
  PyErr_Clear();
  auto buffer = std::make_unique<Buffer>();
  buffer->acquire(object);
  Ref capsule = Ref::own(PyCapsule_New(buffer.get(), kBufferCapsule, [](PyObject* self) {
    delete static_cast<Buffer*>(PyCapsule_GetPointer(self, kBufferCapsule));
  }));
  const Buffer* held = buffer.release();
  return {held->data(), std::move(capsule), held->size()};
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

// For sandboxes and emulators that lack process_vm_readv. The kernel checks what is written too.
bool copy_through_pipe(char* target, const char* source, size_t size) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) Ref::own(PyErr_SetFromErrno(PyExc_OSError));
  bool copied = true;
  for (size_t done = 0; copied && done < size; done += PIPE_BUF) {
    const auto piece = static_cast<ssize_t>(std::min<size_t>(size - done, PIPE_BUF));
    copied = write(ends[1], source + done, piece) == piece &&
             read(ends[0], target + done, piece) == piece;
  }
  for (const int end : ends) close(end);
  return copied;
}

}  // namespace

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

KeptAddress keep_address(PyObject* object) {
  if (const std::optional<void*> address = address_in(object)) return {*address};
  PyObject* visible = PyMemoryView_FromObject(object);  // The collector can see through this.
  if (visible == nullptr) return keep_unformatted(object);
  Ref memory = Ref::own(visible);
  const Py_buffer& view = *PyMemoryView_GET_BUFFER(memory.get());
  require_contiguous(view);
  return {view.buf, std::move(memory), static_cast<size_t>(view.len)};
}

void* to_view_address(PyObject* object) {
  const uintptr_t number = to_integer(object, kWidthOf<uintptr_t>);
  auto* address = reinterpret_cast<void*>(number);
  if (char byte = 0; number != 0 && number <= UINT32_MAX && !try_copy(&byte, address, 1)) {
    fail(PyExc_ValueError, "_ptr is " + std::to_string(number) +
                               ", where there is no memory; give fields as keywords");
  }
  return address;
}

std::optional<size_t> room_in(PyObject* keeper, const void* address) {
  const auto within = [address](const void* start, size_t size) -> std::optional<size_t> {
    const size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start);
    return offset <= size ? std::optional(size - offset) : std::nullopt;
  };
  if (PyMemoryView_Check(keeper)) {
    const Py_buffer& view = *PyMemoryView_GET_BUFFER(keeper);
    return within(view.buf, view.len);
  }
  if (PyCapsule_IsValid(keeper, kBufferCapsule) == 0) return std::nullopt;
  const auto* buffer = static_cast<Buffer*>(PyCapsule_GetPointer(keeper, kBufferCapsule));
  return within(buffer->data(), buffer->size());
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

bool try_copy(void* target, const void* source, size_t size) {
  const iovec local{target, size};
  const iovec remote{const_cast<void*>(source), size};
  const ssize_t copied = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
  if (copied >= 0 || errno == EFAULT) return static_cast<size_t>(copied) == size;
  return copy_through_pipe(static_cast<char*>(target), static_cast<const char*>(source), size);
}

}  // namespace bindings
