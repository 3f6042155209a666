#include "cuda/tensors/array_interface.hpp"

#include <charconv>

#include "python/items.hpp"
#include "python/lazy.hpp"
#include "python/text.hpp"

namespace bindings {
namespace {

using dlpack::TypeCode;

struct Keys {
  PyObject* interface = intern("__cuda_array_interface__");
  PyObject* data = intern("data");
  PyObject* typestr = intern("typestr");
  PyObject* shape = intern("shape");
  PyObject* strides = intern("strides");
  PyObject* mask = intern("mask");
  PyObject* stream = intern("stream");
  PyObject* ptr = intern("ptr");
  PyObject* dtype = intern("dtype");
  PyObject* kind = intern("kind");
  PyObject* itemsize = intern("itemsize");
};

const Keys& all_keys() {
  static Lazy<Keys> lazy;
  return lazy.get([] { return Keys(); });
}

Element element_of(Py_UCS4 kind, int64_t bytes) {
  const int64_t bits = bytes * 8;
  switch (kind) {
    case 'i': return {TypeCode::Int, bits};
    case 'u': return {TypeCode::UInt, bits};
    case 'f': return {TypeCode::Float, bits};
    case 'c': return {TypeCode::Complex, bits};
    case 'b': return {TypeCode::Bool, bits};
    case 'U': return {TypeCode::Opaque, bits * 4};
    default: return {TypeCode::Opaque, bits};
  }
}

Element parse_typestr(PyObject* typestr) {
  if (!PyUnicode_Check(typestr)) fail_type("a str as the typestr", typestr);
  const std::string code = utf8(typestr);
  // A time has its unit in brackets.
  const char* end = code.data() + std::min(code.size(), code.find('[', 2));
  uint16_t bytes = 0;
  if (code.size() < 3 || std::from_chars(code.data() + 2, end, bytes).ptr != end || bytes == 0) {
    refuse("the typestr '", code, "' gives no size of an element");
  }
  if (code[0] == '>' && bytes > 1) refuse("the typestr '", code, "' is big-endian");
  return element_of(code[1], bytes);
}

void set_axes(ForeignTensor& tensor, const Ref& shape, const Ref& strides) {
  const auto append = [&](const Ref& sequence) {
    Items(sequence.get()).for_each([&](size_t /*index*/, PyObject* item) {
      if (PyIndex_Check(item) == 0) fail_type("an int", item);
      tensor.axes.push_back(static_cast<int64_t>(to_integer(item, kWidthOf<int64_t>)));
    });
  };
  tensor.axes.reserve(8);
  append(shape);
  const size_t rank = tensor.axes.size();
  if (strides.get() != Py_None) {
    append(strides);
    if (tensor.axes.size() != 2 * rank) {
      refuse("expected one int for each axis (", rank, "), got ", tensor.axes.size() - rank);
    }
    tensor.strides = tensor.axes.data() + rank;
  }
  tensor.shape = {tensor.axes.data(), rank};
  tensor.stride_bits = 8;
}

}  // namespace

Ref array_interface(PyObject* object, bool may_fail) {
  PyObject* found = nullptr;
  if (get_optional_attribute(object, all_keys().interface, &found) >= 0)
    return found != nullptr ? Ref::own(found) : Ref();
  if (!may_fail || PyErr_ExceptionMatches(PyExc_Exception) == 0) throw PythonError{};
  PyErr_Clear();
  return {};
}

ForeignTensor through_array_interface(PyObject* interface) {
  if (!PyDict_Check(interface)) fail_type("a dict as __cuda_array_interface__", interface);
  const Keys& keys = all_keys();
  const auto optional = [&](PyObject* key) {
    const ObjectLock lock(interface);
    PyObject* value = PyDict_GetItem(interface, key);
    return Ref::share(value != nullptr ? value : Py_None);
  };
  const auto required = [&](PyObject* key) {
    Ref value = optional(key);
    if (value.get() == Py_None) refuse("its __cuda_array_interface__ lacks '", utf8(key), "'");
    return value;
  };
  if (optional(keys.mask).get() != Py_None) refuse("CUDA cannot honour the tensor's mask");

  ForeignTensor tensor;
  const Ref data = required(keys.data);
  const Items pair(data.get());
  tensor.address = to_integer(pair.item(0).get(), kWidthOf<uintptr_t>);
  tensor.is_read_only = pair.size() > 1 && to_bool(pair.item(1).get());
  if (const Ref stream = optional(keys.stream); stream.get() != Py_None)
    tensor.stream = shown_stream(to_integer(stream.get(), kWidthOf<uintptr_t>));
  tensor.element = parse_typestr(required(keys.typestr).get());
  set_axes(tensor, required(keys.shape), optional(keys.strides));
  return tensor;
}

std::optional<ForeignTensor> through_cupy(PyObject* object) {
  if (!derives_from(Py_TYPE(object), "cupy._core.core._ndarray_base")) return std::nullopt;
  const Keys& keys = all_keys();
  const auto read = [](PyObject* owner, PyObject* name) {
    return Ref::own(PyObject_GetAttr(owner, name));
  };
  const auto number = [&](const Ref& owner, PyObject* name) {
    return to_integer(read(owner.get(), name).get(), kWidthOf<uintptr_t>);
  };
  const Ref dtype = read(object, keys.dtype);
  ForeignTensor tensor{.address = number(read(object, keys.data), keys.ptr),
                       .place = ForeignTensor::Place::Device};
  tensor.element = element_of(PyUnicode_ReadChar(read(dtype.get(), keys.kind).get(), 0),
                              static_cast<int64_t>(number(dtype, keys.itemsize)));
  // ml_dtypes calls one of its floats of 8 bits an 'f'.
  if (tensor.element.code == TypeCode::Opaque || tensor.element == Element{TypeCode::Float, 8})
    return std::nullopt;
  static Lazy<Ref> lazy;
  const Ref& current_stream = lazy.get([] {
    return attribute(Ref::own(PyImport_ImportModule("cupy.cuda")).get(), "get_current_stream");
  });
  tensor.stream = shown_stream(number(call_object(current_stream.get(), {}), keys.ptr));
  set_axes(tensor, read(object, keys.shape), read(object, keys.strides));
  return tensor;
}

}  // namespace bindings
