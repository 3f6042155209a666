// The module `cuda.bindings.tma`: its functions, from their arguments to a request.
#include "cuda/driver.hpp"
#include "encode.hpp"
#include "maps.hpp"
#include "python/signature.hpp"
#include "python/text.hpp"

namespace bindings::tma {
namespace {

constinit DriverEnum interleaves{"CUtensorMapInterleave", "CU_TENSOR_MAP_INTERLEAVE_"};
constinit DriverEnum swizzles{"CUtensorMapSwizzle", "CU_TENSOR_MAP_SWIZZLE_"};
constinit DriverEnum promotions{"CUtensorMapL2promotion", "CU_TENSOR_MAP_L2_PROMOTION_"};
constinit DriverEnum fills{"CUtensorMapFloatOOBfill", "CU_TENSOR_MAP_FLOAT_OOB_FILL_"};
constinit DriverEnum data_types{"CUtensorMapDataType", "CU_TENSOR_MAP_DATA_TYPE_"};
constinit DriverEnum wide_modes{"CUtensorMapIm2ColWideMode", "CU_TENSOR_MAP_IM2COL_WIDE_MODE_"};

// The keywords that all encoders share, which follow the positional parameters.
#define OPTION_NAMES "element_strides\0interleave\0swizzle\0l2_promotion\0oob_fill\0dtype\0"
#define OPTION_DEFAULTS                                                                     \
  "element_strides=None, interleave=None, swizzle=None, l2_promotion=None, oob_fill=None, " \
  "dtype=None"
enum Option : uint8_t { ElementStrides, Interleave, Swizzle, L2Promotion, OobFill, Dtype, Mode };
constexpr int kMaxParameters = 12;

// The arguments of one call. An error in converting one of them gets its name.
class Call {
 public:
  Call(const Signature& signature, PyObject* const* values, Py_ssize_t count, PyObject* keywords)
      : signature_(signature) {
    if (count > signature.required) {
      fail(PyExc_TypeError,
           text("takes ", signature.required, " positional arguments, got ", count));
    }
    signature.bind(values, count, keywords, places_.data());
  }

  template <typename Convert>
  decltype(auto) argument(int index, Convert convert) const {
    return within([&] { return text("argument '", signature_.name(index), "'"); },
                  [&]() -> decltype(auto) { return convert(places_[index]); });
  }

  template <typename Convert>
  [[nodiscard]] decltype(auto) option(Option option, Convert convert) const {
    return argument(signature_.required + option, convert);
  }

  [[nodiscard]] bool has(Option option) const {
    return is_given(places_[signature_.required + option]);
  }

  [[nodiscard]] Choice choice(Option which, DriverEnum& choices, int fallback = 0) const {
    return option(which, [&](PyObject* value) { return choices.choose(value, fallback); });
  }

  [[nodiscard]] Source source(int index) const {
    return {places_[index], argument(index, import_tensor)};
  }

 private:
  const Signature& signature_;
  std::array<PyObject*, kMaxParameters> places_{};
};

auto per_axis(int count, const char* axis_kind = "axis") {
  return [=](PyObject* sequence) { return to_per_axis(sequence, count, axis_kind); };
}

const DataType& chosen_data_type(const Call& call, const Element& element) {
  if (!call.has(Dtype)) return data_type_of(element);
  return call.option(Dtype, [&](PyObject* value) -> const DataType& {
    return data_type_instead_of(element, data_types.choose(value, 0).value);
  });
}

Request start_request(Kind kind, const Call& call, const Tensor& tensor) {
  const bool is_wide = kind == Kind::Im2colWide;  // It must be swizzled.
  Request request{.kind = kind};
  request.interleave = call.choice(Interleave, interleaves);
  request.swizzle = call.choice(Swizzle, swizzles,
                                is_wide ? CU_TENSOR_MAP_SWIZZLE_128B : CU_TENSOR_MAP_SWIZZLE_NONE);
  request.l2_promotion = call.choice(L2Promotion, promotions);
  request.oob_fill = call.choice(OobFill, fills);
  request.element_strides.fill(1);
  if (call.has(ElementStrides)) {
    request.element_strides = call.option(ElementStrides, per_axis(tensor.rank));
  }
  const DataType& type = chosen_data_type(call, tensor.element);
  request.layout = make_layout(tensor, type, required_alignment(type, request.interleave));
  request.address = device_address(tensor);
  return request;
}

Request start_im2col_request(Kind kind, const Call& call, const Tensor& tensor) {
  if (tensor.rank < 3) {
    refuse("the tensor has ", tensor.rank, " axes, and must have 3 to ", kMaxRank,
           ": the batch, the spatial ones and the channels");
  }
  Request request = start_request(kind, call, tensor);
  request.channels_per_pixel = call.argument(3, to_index);
  request.pixels_per_column = call.argument(4, to_index);
  return request;
}

Ref tiled(const Call& call) {
  Source source = call.source(0);
  Request request = start_request(Kind::Tiled, call, source.tensor);
  request.box = call.argument(1, per_axis(source.tensor.rank));
  return make_map(request, std::move(source));
}

Ref im2col(const Call& call) {
  Source source = call.source(0);
  Request request = start_im2col_request(Kind::Im2col, call, source.tensor);
  request.lower_corner = call.argument(1, per_axis(request.corner_count(), "spatial axis"));
  request.upper_corner = call.argument(2, per_axis(request.corner_count(), "spatial axis"));
  return make_map(request, std::move(source));
}

Ref im2col_wide(const Call& call) {
  if constexpr (!BINDINGS_TMA_HAS_BLACKWELL) {
    fail(PyExc_NotImplementedError, "this takes bindings generated from CUDA 12.8 or later");
  }
  Source source = call.source(0);
  Request request = start_im2col_request(Kind::Im2colWide, call, source.tensor);
  request.lower_corner[0] = call.argument(1, to_index);
  request.upper_corner[0] = call.argument(2, to_index);
  request.mode = call.choice(Mode, wide_modes);
  return make_map(request, std::move(source));
}

Ref replace_address(const Call& call) {
  OpenMap map = call.argument(0, [](PyObject* object) { return OpenMap(object); });
  Source source = call.source(1);
  const Layout layout = matching_layout(source.tensor, map.layout);
  encode_address(map.bytes, device_address(source.tensor), layout);
  map.store(std::move(source));
  return Ref::none();
}

struct Definition {
  const char* name;
  Ref (*body)(const Call&);
  Signature signature;
  const char* doc;
};

#define IM2COL_NAMES "tensor\0lower_corner\0upper_corner\0channels_per_pixel\0pixels_per_column\0"

constexpr Definition kTiled{
    "tiled",
    tiled,
    {"tensor\0box\0" OPTION_NAMES, 8, 2},
    "tiled(tensor, box, *, " OPTION_DEFAULTS
    ")\n--\n\n"
    "A driver.CUtensorMap for copying tiles of the shape `box` to and from `tensor`.\n\n"
    "`box` and `element_strides` are in the tensor's axis order, and its last axis must be\n"
    "contiguous. The other options take the driver's enums. The map keeps the tensor alive."};

constexpr Definition kIm2col{
    "im2col",
    im2col,
    {IM2COL_NAMES OPTION_NAMES, 11, 5},
    "im2col(tensor, lower_corner, upper_corner, channels_per_pixel, pixels_per_column, "
    "*, " OPTION_DEFAULTS
    ")\n--\n\n"
    "A driver.CUtensorMap for gathering the pixels of an NWC, NHWC or NDHWC tensor.\n\n"
    "Each corner has an offset for each spatial axis, in the tensor's order."};

constexpr Definition kIm2colWide{
    "im2col_wide",
    im2col_wide,
    {IM2COL_NAMES OPTION_NAMES "mode\0", 12, 5},
    "im2col_wide(tensor, lower_corner, upper_corner, channels_per_pixel, pixels_per_column, "
    "*, " OPTION_DEFAULTS
    ", mode=None)\n--\n\n"
    "Like im2col, but along W alone, so each corner is one int. The swizzle is 128B by default.\n\n"
    "It needs compute capability 10.0."};

constexpr Definition kReplaceAddress{
    "replace_address",
    replace_address,
    {"tensor_map\0tensor\0", 2, 2},
    "replace_address(tensor_map, tensor)\n--\n\n"
    "Points a map at another tensor of the same type, shape and strides.\n\n"
    "The map then keeps that tensor alive, and lets go of the former one."};

template <const Definition& Function>
PyObject* run(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count, PyObject* keywords) {
  static_assert(Function.signature.count <= kMaxParameters);
  return guarded([&] { return Function.body(Call(Function.signature, values, count, keywords)); },
                 Function.name, "()");
}

template <const Definition& Function>
PyMethodDef method() noexcept {
  return fast_method(Function.name, run<Function>, Function.doc);
}

}  // namespace
}  // namespace bindings::tma

PyMODINIT_FUNC PyInit_tma() {
  using namespace bindings::tma;
  static std::array methods{method<kTiled>(), method<kIm2col>(), method<kIm2colWide>(),
                            method<kReplaceAddress>(), PyMethodDef{}};
  static PyModuleDef definition{
      .m_base = PyModuleDef_HEAD_INIT,
      .m_name = "cuda.bindings.tma",
      .m_doc = "Tensor maps for the Tensor Memory Accelerator, straight from tensors.",
      .m_methods = methods.data(),
      .m_slots = bindings::module_slots(bindings::connect_to_driver)};
  return PyModuleDef_Init(&definition);
}
