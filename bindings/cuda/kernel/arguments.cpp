#include "arguments.hpp"

#include <bit>
#include <cfloat>
#include <cmath>

#include "cuda/tensors/tensor.hpp"
#include "python/buffers.hpp"
#include "python/text.hpp"
#include "structs/struct.hpp"

namespace bindings::kernel {
namespace {

constexpr const char* kForms =
    "a tensor, a number, a NumPy or ctypes value, a handle, a struct or None";

size_t padded(size_t size) { return (size + sizeof(void*) - 1) & ~(sizeof(void*) - 1); }

[[noreturn]] void refuse_width(PyObject* value, size_t size, const std::string& own) {
  fail(PyExc_TypeError, text("the parameter has ", size, size == 1 ? " byte" : " bytes",
                             ", but this ", type_name(value), " ", own));
}

void copy_exactly(PyObject* value, const void* source, size_t own, std::span<std::byte> target) {
  if (own != target.size()) refuse_width(value, target.size(), text("has ", own));
  std::memcpy(target.data(), source, own);
}

void copy_buffer(PyObject* value, std::span<std::byte> target) {
  Buffer buffer;
  buffer.acquire(value);
  copy_exactly(value, buffer.data(), buffer.size(), target);
}

void pack_address(PyObject* value, uintptr_t address, std::span<std::byte> target) {
  if (target.size() != sizeof address) refuse_width(value, target.size(), "is passed as a pointer");
  store(target.data(), address);
}

void pack_integer(PyObject* value, std::span<std::byte> target) {
  const size_t size = target.size();
  if (size > sizeof(uint64_t) || !std::has_single_bit(size))
    refuse_width(value, size, "fills 1, 2, 4 or 8");
  store_integer(target.data(), size, to_integer(value, {size, Sign::Either}));
}

// Two bytes may be a half or a bfloat16, so they take a value that says which.
void pack_floats(PyObject* value, std::initializer_list<double> parts,
                 std::span<std::byte> target) {
  const size_t size = target.size() / parts.size();
  if (target.size() % parts.size() != 0 || (size != sizeof(float) && size != sizeof(double))) {
    refuse_width(
        value, target.size(),
        parts.size() == 1 ? "fills 4 or 8; for a half, pass a numpy.float16" : "fills 8 or 16");
  }
  std::byte* place = target.data();
  for (const double part : parts) {
    if (size == sizeof(float) && std::isfinite(part) && std::abs(part) > FLT_MAX) {
      fail(PyExc_OverflowError, "it is too large for the parameter's 4-byte float");
    }
    size == sizeof(float) ? store(place, static_cast<float>(part)) : store(place, part);
    place += size;
  }
}

bool is_instance(PyObject* value) {
  return is_cell(value) || (find_struct(value) != nullptr && !as_struct(value).info->is_record());
}

// A NumPy or ctypes scalar, or a ctypes structure. A numpy.float64 is a float too.
bool is_typed_scalar(PyObject* value) {
  return PyObject_CheckBuffer(value) != 0 && !has_length(value);
}

void pack(PyObject* value, std::span<std::byte> target) {
  if (PyLong_Check(value)) return pack_integer(value, target);
  if (PyFloat_CheckExact(value)) return pack_floats(value, {PyFloat_AS_DOUBLE(value)}, target);
  if (value == Py_None) return pack_address(value, 0, target);
  if (has_length(value)) {
    if (const auto tensor = find_tensor(value))
      return pack_address(value, tensor->device_address(), target);
  } else if (is_instance(value)) {
    return copy_exactly(value, as_instance(value).data, as_instance(value).info->size, target);
  } else if (is_typed_scalar(value)) {
    return copy_buffer(value, target);
  } else if (const auto tensor = find_tensor(value)) {
    return pack_address(value, tensor->device_address(), target);
  }
  if (PyObject_CheckBuffer(value) != 0) return copy_buffer(value, target);
  if (PyFloat_Check(value)) return pack_floats(value, {PyFloat_AS_DOUBLE(value)}, target);
  if (PyComplex_Check(value)) {
    return pack_floats(value, {PyComplex_RealAsDouble(value), PyComplex_ImagAsDouble(value)},
                       target);
  }
  if (PyIndex_Check(value) == 0 || has_length(value)) fail_type(kForms, value);
  pack_integer(value, target);
}

size_t own_size(PyObject* value) {
  if (is_instance(value)) return as_instance(value).info->size;
  if (value == Py_None || (!is_typed_scalar(value) && find_tensor(value))) return sizeof(void*);
  if (PyObject_CheckBuffer(value) == 0) {
    fail_type(
        "a value that has a size, such as a numpy.int32, since this driver cannot tell the "
        "parameter's",
        value);
  }
  Buffer buffer;
  buffer.acquire(value);
  return buffer.size();
}

}  // namespace

PackedArguments::PackedArguments(std::span<PyObject* const> values,
                                 const std::vector<size_t>* sizes) {
  const size_t count = values.size();
  std::vector<size_t> own;
  if (sizes == nullptr) {
    for_each_of("kernel argument", count,
                [&](size_t index) { own.push_back(own_size(values[index])); });
    sizes = &own;
  } else if (count != sizes->size()) {
    fail(PyExc_TypeError,
         text("the kernel takes ", sizes->size(), sizes->size() == 1 ? " argument" : " arguments",
              ", got ", count, ": kernel argument ", std::min(count, sizes->size()),
              count < sizes->size() ? " is missing" : " is one too many"));
  }
  size_t total = count * sizeof(void*);
  for (const size_t size : *sizes) total += padded(size);
  std::byte* place = storage_.allocate(total);
  pointers_ = reinterpret_cast<void**>(place);
  place += count * sizeof(void*);
  for_each_of("kernel argument", count, [&](size_t index) {
    pack(values[index], {place, (*sizes)[index]});
    pointers_[index] = std::exchange(place, place + padded((*sizes)[index]));
  });
}

}  // namespace bindings::kernel
