#include "cuda/tensors/tensor.hpp"

#include <algorithm>

#include "cuda/driver.hpp"
#include "cuda/tensors/array_interface.hpp"
#include "python/items.hpp"
#include "python/lazy.hpp"
#include "python/numbers.hpp"
#include "python/text.hpp"

namespace bindings {
namespace {

using dlpack::DeviceType;
using dlpack::TypeCode;

ForeignTensor::Place place_of(DeviceType type) {
  using enum ForeignTensor::Place;
  if (type == DeviceType::Cuda) return Device;
  if (type == DeviceType::CudaManaged) return Managed;
  if (type == DeviceType::Cpu || type == DeviceType::CudaHost) return Host;
  refuse("the tensor is on DLPack's device type ", static_cast<int>(type), ", which is not CUDA's");
}

// Names that a launch looks up, each time.
struct Names {
  PyObject* exchange_api = intern("__dlpack_c_exchange_api__");
  PyObject* is_conj = intern("is_conj");
  PyObject* is_neg = intern("is_neg");
};

const Names& names() {
  static Lazy<Names> lazy;
  return lazy.get([] { return Names(); });
}

bool is_torch_tensor(PyObject* object) {
  return derives_from(Py_TYPE(object), "torch._C.TensorBase");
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
  tensor.place = place_of(source.device_type);
  tensor.device = source.device_id;
  tensor.is_read_only = (flags & dlpack::kIsReadOnly) != 0;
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
  PyObject* found = find_on_type(object, names().exchange_api);
  if (found == nullptr || PyCapsule_IsValid(found, kCapsuleName) == 0) return nullptr;
  const auto* api = static_cast<dlpack::ExchangeApi*>(PyCapsule_GetPointer(found, kCapsuleName));
  while (api != nullptr && api->version.major != dlpack::kMajorVersion) api = api->previous;
  return api;
}

ForeignTensor through_exchange_api(const dlpack::ExchangeApi& api, PyObject* object,
                                   bool needs_export) {
  if (!needs_export && api.view_without_sync != nullptr) {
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

Ref request_on_stream(PyObject* method, uintptr_t stream) {
  look_for_driver();
  bool is_captured = false;
  {
    const ReleasedGil released;
    is_captured = is_capturing(reinterpret_cast<CUstream>(stream));
  }
  if (!is_captured) return call_dlpack(method, make_int(shown_stream(stream)));
  // A stream that is being captured cannot wait for anything outside its graph.
  const IdleStream idle;
  Ref capsule = call_dlpack(method, idle.handle());
  idle.synchronize();
  return capsule;
}

Ref request_capsule(PyObject* object, PyObject* method, std::optional<uintptr_t> stream) {
  const Ref device = call_object(attribute(object, "__dlpack_device__").get(), {});
  const auto type =
      static_cast<DeviceType>(to_enum(Items(device.get()).item(0).get(), sizeof(DeviceType)));
  // NumPy takes no stream, even over managed memory.
  if (place_of(type) == ForeignTensor::Place::Host ||
      (type == DeviceType::CudaManaged && gives_buffer(object))) {
    return call_dlpack(method, Ref::none());
  }
  if (stream) return request_on_stream(method, *stream);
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

// Before its release 2.10, torch tells this only through a function of its own.
uintptr_t stream_of_torch(PyObject* object) {
  if (attribute(object, "is_cuda").get() != Py_True) return 0;
  const Ref core = Ref::own(PyImport_ImportModule("torch._C"));
  const Ref device = call_object(attribute(object, "get_device").get(), {});
  const Ref handle =
      call_object(attribute(core.get(), "_cuda_getCurrentRawStream").get(), {device.get()});
  return shown_stream(to_integer(handle.get(), kWidthOf<uintptr_t>));
}

int64_t product(int64_t left, int64_t right) {
  int64_t result = 0;
  if (__builtin_mul_overflow(left, right, &result)) refuse("the tensor's size overflows");
  return result;
}

bool is_empty(std::span<const int64_t> shape) {
  return std::ranges::any_of(shape, [](int64_t length) { return length <= 0; });
}

bool answers_yes(PyObject* object, PyObject* method) {
  const Ref function = Ref::share(find_on_type(object, method));
  return function && PyCallable_Check(function.get()) != 0 &&
         call_object(function.get(), {object}).get() == Py_True;
}

}  // namespace

std::string describe(const Element& element) {
  constexpr std::array kKinds{"int", "uint", "float", "void", "bfloat", "complex", "bool"};
  const auto code = static_cast<size_t>(element.code);
  const bool is_narrow = dlpack::is_narrow_float(element.code);
  std::string name = text(code < kKinds.size() ? kKinds[code]
                          : is_narrow          ? "float"
                                               : "void",
                          element.lane_bits);
  if (element.lanes != 1) name += text("x", element.lanes);
  if (is_narrow) name += text(" (DLPack code ", code, ")");
  return name;
}

size_t ForeignTensor::span() const {
  if (is_empty(shape)) return 0;
  uint64_t bits = element.bits();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (strides == nullptr) {
      bits = product(static_cast<int64_t>(bits), shape[axis]);
    } else if (shape[axis] > 1 && strides[axis] > 0) {
      bits += product(product(strides[axis], stride_bits), shape[axis] - 1);
    }
  }
  return (bits + 7) / 8;
}

bool ForeignTensor::is_row_major() const {
  if (strides == nullptr || is_empty(shape)) return true;
  int64_t dense_bits = element.bits();
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] != 1 && product(strides[axis], stride_bits) != dense_bits) return false;
    dense_bits = product(dense_bits, shape[axis]);
  }
  return true;
}

size_t ForeignTensor::room(Rows rows) const {
  if (is_row_major()) return span();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && strides[axis] < 0)
      refuse("axis ", axis, " of the tensor has a negative stride");
  }
  if (rows == Rows::Dense) {
    refuse(
        "expected a contiguous tensor in row-major order, got one whose items are transposed, "
        "have gaps or overlap");
  }
  return span();
}

uintptr_t ForeignTensor::device_address() const {
  // An empty tensor may have any address.
  if (std::ranges::count(shape, 0) != 0) return address;
  if (address == 0) refuse("the tensor has no memory: its address is null");
  return place >= Place::Device ? address : seen_from_device(address);
}

bool ForeignTensor::is_seen_from_host() const {
  return place == Place::Unknown ? bindings::is_seen_from_host(address) : place != Place::Device;
}

// The array interface may show a stream, but it cannot name bfloat16 or the narrower floats.
std::optional<ForeignTensor> find_tensor(PyObject* object, TensorRequest request) {
  if (const dlpack::ExchangeApi* api = exchange_api(object)) {
    // A view has no flags, but torch has no read-only tensors.
    ForeignTensor tensor = through_exchange_api(
        *api, object, request.needs_export || (request.needs_flags && !is_torch_tensor(object)));
    if (request.stream && tensor.place >= ForeignTensor::Place::Device &&
        api->current_stream != nullptr) {
      void* stream = nullptr;
      check(api->current_stream(DeviceType::Cuda, tensor.device, &stream) != 0 &&
                    PyErr_Occurred() != nullptr
                ? -1
                : 0);
      tensor.stream = shown_stream(reinterpret_cast<uintptr_t>(stream));
    }
    return tensor;
  }
  if (std::optional<ForeignTensor> quick =
          request.is_for_device ? through_cupy(object) : std::nullopt)
    return quick;
  const Ref method = optional_attribute(object, "__dlpack__");
  std::optional<ForeignTensor> described;
  if (const Ref interface =
          !method || request.stream ? array_interface(object, bool(method)) : Ref())
    described = through_array_interface(interface.get());
  if (!method ||
      (described && described->stream != 0 && described->element.code != TypeCode::Opaque))
    return described;

  uintptr_t shown = described ? described->stream : 0;
  if (request.stream && is_torch_tensor(object)) shown = stream_of_torch(object);
  if (shown == 0 && request.only_if_shown) return std::nullopt;
  const Ref capsule =
      request_capsule(object, method.get(), shown == 0 ? request.stream : std::nullopt);
  ForeignTensor tensor = through_capsule(capsule.get());
  tensor.stream = shown;
  tensor.is_read_only |= described && described->is_read_only;
  return tensor;
}

bool is_tensor(PyObject* object) {
  return exchange_api(object) != nullptr || optional_attribute(object, "__dlpack__") ||
         array_interface(object, true);
}

void refuse_lazy_view(PyObject* object, const Element& element) {
  if (element.code == TypeCode::Complex && answers_yes(object, names().is_conj))
    refuse("the tensor is conjugated only by a flag; pass its resolve_conj()");
  if (answers_yes(object, names().is_neg))
    refuse("the tensor is negated only by a flag; pass its resolve_neg()");
}

}  // namespace bindings
