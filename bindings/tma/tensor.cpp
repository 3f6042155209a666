#include "tensor.hpp"

#include <algorithm>
#include <charconv>

#include "arguments.hpp"
#include "core/items.hpp"
#include "core/lazy.hpp"
#include "refusals.hpp"
#include "text.hpp"

namespace bindings::tma {
namespace {

using dlpack::DeviceType;
using dlpack::TypeCode;

void set_rank(Tensor& tensor, int64_t rank) {
  if (rank < 1 || rank > kMaxRank) {
    refuse("the tensor has ", rank, " axes, and must have 1 to ", kMaxRank);
  }
  tensor.rank = static_cast<int>(rank);
}

// Takes strides in units of `unit_bits`, or null for those of a compact tensor.
void set_strides(Tensor& tensor, const int64_t* strides, int64_t unit_bits) {
  int64_t compact = tensor.element.bits();
  bool compact_overflows = false;
  for (int axis = tensor.rank - 1; axis >= 0; --axis) {
    int64_t& stride = tensor.bit_strides[axis] = compact;
    const bool overflows = strides != nullptr
                               ? __builtin_mul_overflow(strides[axis], unit_bits, &stride)
                               : compact_overflows;
    if (overflows && tensor.shape[axis] > 1) {
      refuse("axis ", axis,
             " has a negative or huge stride, which must be from 0 to 2^40 - 1 bytes");
    }
    compact_overflows |= __builtin_mul_overflow(compact, tensor.shape[axis], &compact);
  }
}

bool is_on_device(DeviceType type) {
  if (type == DeviceType::Cuda || type == DeviceType::CudaManaged) return true;
  if (type == DeviceType::Cpu || type == DeviceType::CudaHost) return false;
  refuse("the tensor is on DLPack's device type ", static_cast<int>(type), ", which is not CUDA's");
}

// Cleaning up may run Python code, while an error is on its way out.
class SavedError : Pinned {
 public:
  SavedError() { PyErr_Fetch(&type_, &value_, &traceback_); }
  ~SavedError() { PyErr_Restore(type_, value_, traceback_); }

 private:
  PyObject* type_ = nullptr;
  PyObject* value_ = nullptr;
  PyObject* traceback_ = nullptr;
};

template <typename Managed>
void release(void* pointer) {
  auto* managed = static_cast<Managed*>(pointer);
  const SavedError saved;
  if (managed->deleter != nullptr) managed->deleter(managed);
}

Tensor from_dlpack(Export exported, const dlpack::Tensor& source, uint64_t flags) {
  Tensor tensor{.exported = std::move(exported)};
  if ((flags & dlpack::kIsCopied) != 0) refuse("its library exported a copy of the tensor");
  tensor.is_surely_on_device = is_on_device(source.device_type);
  tensor.address = reinterpret_cast<uintptr_t>(source.data) + source.byte_offset;
  tensor.element = {source.dtype.code, source.dtype.bits, source.dtype.lanes};
  if ((flags & dlpack::kIsPaddedToBytes) != 0 && source.dtype.bits < 8)
    tensor.element.lane_bits = 8;
  set_rank(tensor, source.ndim);
  std::copy_n(source.shape, tensor.rank, tensor.shape.begin());
  set_strides(tensor, source.strides, tensor.element.bits());
  return tensor;
}

Tensor adopt(dlpack::Versioned* managed) {
  Export exported(managed, release<dlpack::Versioned>);
  if (managed->version.major != dlpack::kMajorVersion) {
    refuse("the tensor came in DLPack version ", managed->version.major, ", and only version ",
           dlpack::kMajorVersion, " is known here");
  }
  return from_dlpack(std::move(exported), managed->tensor, managed->flags);
}

Tensor adopt(dlpack::Unversioned* managed) {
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
  static Lazy<Ref> lazy;
  const Ref& name =
      lazy.get([] { return Ref::own(PyUnicode_InternFromString("__dlpack_c_exchange_api__")); });
  PyObject* found = PyObject_GetAttr(reinterpret_cast<PyObject*>(Py_TYPE(object)), name.get());
  if (found == nullptr && PyErr_ExceptionMatches(PyExc_AttributeError) != 0) {
    PyErr_Clear();
    return nullptr;
  }
  const Ref capsule = Ref::own(found);
  if (PyCapsule_IsValid(found, kCapsuleName) == 0) return nullptr;
  const auto* api = static_cast<dlpack::ExchangeApi*>(PyCapsule_GetPointer(found, kCapsuleName));
  while (api != nullptr && api->version.major != dlpack::kMajorVersion) api = api->previous;
  return api;
}

Tensor through_exchange_api(const dlpack::ExchangeApi& api, PyObject* object) {
  dlpack::Versioned* managed = nullptr;
  if (api.export_without_sync(object, &managed) == 0 && managed != nullptr) return adopt(managed);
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

// A stream that a producer can hold up at no cost, since no work is ever on it.
class IdleStream : Pinned {
 public:
  IdleStream() {
    const CUresult status = call(driver::fn_cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING);
    if (status != CUDA_SUCCESS) explain_failure(status);
  }
  ~IdleStream() {
    const SavedError saved;
    const ReleasedGil released;
    destroy_(stream_);
  }

  [[nodiscard]] Ref handle() const { return make_int(stream_); }

 private:
  CUresult (*destroy_)(CUstream) = driver::fn_cuStreamDestroy.resolve();
  CUstream stream_ = nullptr;
};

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

Tensor through_capsule(PyObject* capsule) {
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

Tensor through_array_interface(PyObject* interface) {
  if (!PyDict_Check(interface)) fail_type("a dict as __cuda_array_interface__", interface);
  const auto optional = [&](const char* key) {
    return Ref::own(PyObject_CallMethod(interface, "get", "s", key));
  };
  const auto required = [&](const char* key) {
    Ref value = optional(key);
    if (value.get() == Py_None) refuse("its __cuda_array_interface__ lacks '", key, "'");
    return value;
  };
  if (optional("mask").get() != Py_None) refuse("a tensor map cannot honour the tensor's mask");

  Tensor tensor;
  tensor.address = to_integer(Items(required("data").get()).item(0).get(), kWidthOf<uintptr_t>);
  tensor.element = parse_typestr(required("typestr").get());
  const Ref shape = required("shape");
  set_rank(tensor, static_cast<int64_t>(Items(shape.get()).size()));
  tensor.shape = to_per_axis(shape.get(), tensor.rank, "axis");
  const Ref strides = optional("strides");
  if (strides.get() == Py_None) {
    set_strides(tensor, nullptr, 0);
  } else {
    set_strides(tensor, to_per_axis(strides.get(), tensor.rank, "axis").data(), 8);
  }
  return tensor;
}

}  // namespace

// DLPack comes first, since the array interface cannot name bfloat16 or the narrower floats.
Tensor import_tensor(PyObject* object) {
  if (const dlpack::ExchangeApi* api = exchange_api(object)) {
    return through_exchange_api(*api, object);
  }
  if (const Ref method = optional_attribute(object, "__dlpack__")) {
    return through_capsule(request_capsule(object, method.get()).get());
  }
  if (const Ref interface = optional_attribute(object, "__cuda_array_interface__")) {
    return through_array_interface(interface.get());
  }
  fail_type("a tensor with __dlpack__ or __cuda_array_interface__", object);
}

}  // namespace bindings::tma
