#include "cuda/wrappers.hpp"

#include "cuda/tensors/streams.hpp"
#include "cuda/tensors/tensor.hpp"

namespace bindings {
namespace {

// CuPy and JAX offer a buffer, and refuse it for device memory.
bool gives_buffer(PyObject* object) {
  Py_buffer view;
  if (PyObject_CheckBuffer(object) == 0) return false;
  if (PyObject_GetBuffer(object, &view, PyBUF_STRIDES) != 0) return PyErr_Clear(), false;
  PyBuffer_Release(&view);
  return true;
}

std::optional<ForeignMemory> find_memory(PyObject* object, MemoryUse use) {
  if (object == Py_None || is_number(object) || (!use.is_on_device && gives_buffer(object))) {
    return std::nullopt;
  }
  const std::optional<ForeignTensor> tensor = find_tensor(object);
  if (!tensor) return std::nullopt;
  const size_t room = use.is_sized ? tensor->room(use.rows) : SIZE_MAX;
  return ForeignMemory{use.is_on_device ? tensor->device_address() : tensor->address, room};
}

}  // namespace

const Frameworks kFrameworks{find_stream, find_memory};

}  // namespace bindings
