#include "cuda/tensors/tensor.hpp"

#include <algorithm>
#include <charconv>

#include "cuda/driver.hpp"
#include "python/items.hpp"
#include "python/lazy.hpp"
#include "python/numbers.hpp"
#include "python/text.hpp"

namespace bindings {
namespace {

using dlpack::DeviceType;
using dlpack::TypeCode;

bool is_on_device(DeviceType type) {
  if (type == DeviceType::Cuda || type == DeviceType::CudaManaged) return true;
  if (type == DeviceType::Cpu || type == DeviceType::CudaHost) return false;
  refuse("the tensor is on DLPack's device type ", static_cast<int>(type), ", which is not CUDA's");
}

template <typename Managed>
void release(void* pointer) {
  auto* managed = static_cast<Managed*>(pointer);
  const SavedError saved;
  if (managed->deleter != nullptr) managed->deleter(managed);
}

ForeignTensor from_dlpack(Export exported, const dlpack::Tensor& source, uint64_t flags) {
  ForeignTensor tensor{.exported = std::move(exported)};
  if ((flags & dlpack::kIsCopied) != 0) refuse("its library exported a copy of the tensor");
  tensor.is_surely_on_device = is_on_device(source.device_type);
  tensor.address = reinterpret_cast<uintptr_t>(source.data) + source.byte_offset;
  tensor.element = {source.dtype.code, source.dtype.bits, source.dtype.lanes};
  if ((flags & dlpack::kIsPaddedToBytes) != 0 && source.dtype.bits < 8)
    tensor.element.lane_bits = 8;
  if (source.ndim < 0) refuse("the tensor has ", source.ndim, " axes");
  tensor.shape = {source.shape, static_cast<size_t>(source.ndim)};
  tensor.strides = source.strides;
  tensor.stride_bits = tensor.element.bits();
  return tensor;
}

ForeignTensor adopt(dlpack::Versioned* managed) {
  Export exported(managed, release<dlpack::Versioned>);
  if (managed->version.major != dlpack::kMajorVersion) {
    refuse("the tensor came in DLPack version ", managed->version.major, ", and only version ",
           dlpack::kMajorVersion, " is known here");
  }
  return from_dlpack(std::move(exported), managed->tensor, managed->flags);
}

ForeignTensor adopt(dlpack::Unversioned* managed) {
  return from_dlpack({managed, release<dlpack::Unversioned>}, managed->tensor, 0);
}

// Renaming the capsule makes its content ours to release. Null where it has another name.
template <typename Managed>
Managed* consume(PyObject* capsule, const char* name, const char* used_name) {
  if (PyCapsule_IsValid(capsule, name) == 0) return nullptr;
  void* managed = PyCapsule_GetPointer(capsule, name);
  check(PyCapsule_SetName(capsule, used_name));
  return static_cast<Managed*>(managed);
}

const dlpack::ExchangeApi* exchange_api(PyObject* object) {
  static constexpr const char* kCapsuleName = "dlpack_exchange_api";
  static Lazy<PyObject*> name;
  PyObject* found =
      find_on_type(object, name.get([] { return intern("__dlpack_c_exchange_api__"); }));
  if (found == nullptr || PyCapsule_IsValid(found, kCapsuleName) == 0) return nullptr;
  const auto* api = static_cast<dlpack::ExchangeApi*>(PyCapsule_GetPointer(found, kCapsuleName));
  while (api != nullptr && api->version.major != dlpack::kMajorVersion) api = api->previous;
  return api;
}

ForeignTensor through_exchange_api(const dlpack::ExchangeApi& api, PyObject* object, Hold hold) {
  if (hold == Hold::View && api.view_without_sync != nullptr) {
    dlpack::Tensor view{};
    if (api.view_without_sync(object, &view) == 0) return from_dlpack({nullptr, nullptr}, view, 0);
  } else {
    dlpack::Versioned* managed = nullptr;
    if (api.export_without_sync(object, &managed) == 0 && managed != nullptr) return adopt(managed);
  }
  if (PyErr_Occurred() != nullptr) throw PythonError{};
  fail(PyExc_BufferError, "its library could not export the tensor");
}

Ref call_dlpack(PyObject* method, const Ref& stream) {
  const Ref keywords =
      Ref::own(Py_BuildValue("{sOs(II)sO}", "stream", stream.get(), "max_version",
                             dlpack::kMajorVersion, dlpack::kMinorVersion, "copy", Py_False));
  PyObject* capsule = PyObject_VectorcallDict(method, nullptr, 0, keywords.get());
  if (capsule != nullptr || PyErr_ExceptionMatches(PyExc_TypeError) == 0) return Ref::own(capsule);
  PyErr_Clear();  // A producer from before version 1 knows only the stream.
  const Ref old_keywords = Ref::own(Py_BuildValue("{sO}", "stream", stream.get()));
  return Ref::own(PyObject_VectorcallDict(method, nullptr, 0, old_keywords.get()));
}

Ref request_capsule(PyObject* object, PyObject* method) {
  const Ref device = call_object(attribute(object, "__dlpack_device__").get(), {});
  const auto type =
      static_cast<DeviceType>(to_enum(Items(device.get()).item(0).get(), sizeof(DeviceType)));
  if (!is_on_device(type)) return call_dlpack(method, Ref::none());
  try {
    return call_dlpack(method, make_int(-1, true));  // This asks for no synchronisation.
  } catch (const PythonError&) {
    if (PyErr_ExceptionMatches(PyExc_RuntimeError) == 0) throw;
    PyErr_Clear();  // JAX takes -1 for the handle of a stream, and fails.
  }
  return call_dlpack(method, IdleStream().handle());
}

ForeignTensor through_capsule(PyObject* capsule) {
  if (auto* managed =
          consume<dlpack::Versioned>(capsule, "dltensor_versioned", "used_dltensor_versioned")) {
    return adopt(managed);
  }
  if (auto* managed = consume<dlpack::Unversioned>(capsule, "dltensor", "used_dltensor")) {
    return adopt(managed);
  }
  fail_type("an unused DLPack capsule from __dlpack__()", capsule);
}

Element parse_typestr(PyObject* typestr) {
  if (!PyUnicode_Check(typestr)) fail_type("a str as the typestr", typestr);
  const std::string code = utf8(typestr);
  const char* end = code.data() + code.size();
  uint16_t bytes = 0;
  if (code.size() < 3 || std::from_chars(code.data() + 2, end, bytes).ptr != end || bytes == 0) {
    refuse("the typestr '", code, "' gives no size of an element");
  }
  if (code[0] == '>' && bytes > 1) refuse("the typestr '", code, "' is big-endian");
  const int64_t bits = bytes * 8;
  switch (code[1]) {
    case 'i': return {TypeCode::Int, bits};
    case 'u': return {TypeCode::UInt, bits};
    case 'f': return {TypeCode::Float, bits};
    case 'c': return {TypeCode::Complex, bits};
    case 'b': return {TypeCode::Bool, bits};
    default: return {TypeCode::Opaque, bits};
  }
}

ForeignTensor through_array_interface(PyObject* interface) {
  if (!PyDict_Check(interface)) fail_type("a dict as __cuda_array_interface__", interface);
  const auto optional = [&](const char* key) {
    return Ref::own(PyObject_CallMethod(interface, "get", "s", key));
  };
  const auto required = [&](const char* key) {
    Ref value = optional(key);
    if (value.get() == Py_None) refuse("its __cuda_array_interface__ lacks '", key, "'");
    return value;
  };
  if (optional("mask").get() != Py_None) refuse("CUDA cannot honour the tensor's mask");

  ForeignTensor tensor;
  tensor.address = to_integer(Items(required("data").get()).item(0).get(), kWidthOf<uintptr_t>);
  tensor.element = parse_typestr(required("typestr").get());
  const auto append = [&](const Ref& sequence) {
    Items(sequence.get()).for_each([&](size_t /*index*/, PyObject* item) {
      if (PyIndex_Check(item) == 0) fail_type("an int", item);
      tensor.axes.push_back(static_cast<int64_t>(to_integer(item, kWidthOf<int64_t>)));
    });
  };
  append(required("shape"));
  const size_t rank = tensor.axes.size();
  if (const Ref strides = optional("strides"); strides.get() != Py_None) {
    append(strides);
    if (tensor.axes.size() != 2 * rank) {
      refuse("expected one int for each axis (", rank, "), got ", tensor.axes.size() - rank);
    }
    tensor.strides = tensor.axes.data() + rank;
  }
  tensor.shape = {tensor.axes.data(), rank};
  tensor.stride_bits = 8;
  return tensor;
}

}  // namespace

size_t ForeignTensor::room(Rows rows) const {
  if (std::ranges::any_of(shape, [](int64_t length) { return length <= 0; })) return 0;
  const auto product = [](int64_t left, int64_t right) {
    int64_t result = 0;
    if (__builtin_mul_overflow(left, right, &result)) refuse("the tensor's size overflows");
    return result;
  };
  int64_t dense_bits = element.bits();
  uint64_t spanned_bits = dense_bits;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    dense_bits = product(dense_bits, shape[axis]);
    if (strides == nullptr || shape[axis] == 1) continue;
    if (strides[axis] < 0) refuse("axis ", axis, " of the tensor has a negative stride");
    spanned_bits += product(product(strides[axis], stride_bits), shape[axis] - 1);
  }
  if (strides == nullptr) spanned_bits = dense_bits;
  if (rows == Rows::Dense && spanned_bits != static_cast<uint64_t>(dense_bits)) {
    refuse("expected a contiguous tensor, got one whose items have gaps or overlap");
  }
  return (spanned_bits + 7) / 8;
}

uintptr_t ForeignTensor::device_address() const {
  // An empty tensor may have any address.
  if (std::ranges::count(shape, 0) != 0) return address;
  if (address == 0) refuse("the tensor has no memory: its address is null");
  return is_surely_on_device ? address : seen_from_device(address);
}

// DLPack comes first, since the array interface cannot name bfloat16 or the narrower floats.
std::optional<ForeignTensor> find_tensor(PyObject* object, Hold hold) {
  if (const dlpack::ExchangeApi* api = exchange_api(object)) {
    return through_exchange_api(*api, object, hold);
  }
  if (const Ref method = optional_attribute(object, "__dlpack__")) {
    return through_capsule(request_capsule(object, method.get()).get());
  }
  if (const Ref interface = optional_attribute(object, "__cuda_array_interface__")) {
    return through_array_interface(interface.get());
  }
  return std::nullopt;
}

}  // namespace bindings
