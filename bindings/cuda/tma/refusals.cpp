#include "refusals.hpp"

#include <algorithm>
#include <numeric>

#include "cuda/driver.hpp"
#include "python/text.hpp"

namespace bindings::tma {
namespace {

constexpr int kHopper = 9;
constexpr int kBlackwell = 10;

struct Gpu {
  int major;
  int minor;
  int shared_bytes;  // Of one multiprocessor.

  void require(int wanted, const std::string& feature, PyObject* error) const {
    if (major >= wanted) return;
    fail(error, text(feature, " needs compute capability ", wanted, ".0 or more, and this GPU has ",
                     major, ".", minor));
  }
};

// Raises where it has no tensor maps at all.
Gpu capable_gpu() {
  CUdevice device = 0;
  require_success(call(driver::fn_cuCtxGetDevice, &device));
  const auto get = [&](CUdevice_attribute attribute) {
    int value = 0;
    require_success(call(driver::fn_cuDeviceGetAttribute, &value, attribute, device));
    return value;
  };
  const Gpu gpu{get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)};
  gpu.require(kHopper, "a tensor map", PyExc_RuntimeError);
  return gpu;
}

void check_range(const std::string& subject, int64_t value, int64_t lowest, int64_t highest) {
  if (value >= lowest && value <= highest) return;
  refuse(subject, " ", value, ", which must be from ", lowest, " to ", highest);
}

void check_features(const Request& request, const Gpu& gpu) {
  if (request.layout.type->is_packed()) {
    gpu.require(kBlackwell, text("dtype ", request.layout.type->name), PyExc_ValueError);
  }
  if (request.swizzle.name.starts_with("128B_ATOM")) {
    gpu.require(kBlackwell, text("swizzle ", request.swizzle.name), PyExc_ValueError);
  }
}

void check_shape(const Layout& layout) {
  for (int axis = 0; axis < layout.rank; ++axis) {
    check_range(text("axis ", axis, " has a size of"), layout.shape[axis], 1, int64_t{1} << 32);
  }
  const int64_t values = layout.shape[layout.last()];
  const int multiple = layout.type->is_spread ? 128 : 2;
  if (layout.type->is_packed() && values % multiple != 0) {
    refuse("axis ", layout.last(), " holds ", values, " values, which must be a multiple of ",
           multiple, " for dtype ", layout.type->name);
  }
}

// The least count of `bits` each, from `count` up, that fills whole multiples of `bytes`.
int64_t padded(int64_t count, int64_t bits, int64_t bytes) {
  const int64_t step = bytes * 8 / std::gcd(bytes * 8, bits);
  return (count + step - 1) / step * step;
}

void check_strides(const Layout& layout) {
  // The shortest stride comes first: padding the rows often mends the others too.
  std::vector<int> axes(layout.last());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, {}, [&](int axis) { return std::pair(layout.strides[axis], axis); });
  for (const int axis : axes) {
    const int64_t stride = layout.strides[axis];
    const std::string subject = text("axis ", axis, " has a stride of ", stride, " bytes");
    if (stride < 0) refuse(subject, ", which must not be negative; make a contiguous copy");
    if (stride >= kStrideLimit) refuse(subject, ", which must be below 2^40");
    if (stride % layout.alignment == 0) continue;
    const int64_t bits = layout.element.bits();
    const int64_t elements = padded((stride * 8 + bits - 1) / bits, bits, layout.alignment);
    refuse(subject, ", which must be a multiple of ", layout.alignment, "; pad rows to ", elements,
           " elements");
  }
}

void check_corners(const Request& request) {
  const int64_t limit = int64_t{1} << (16 / request.corner_count() - 1);  // They share 16 bits.
  for (int index = 0; index < request.corner_count(); ++index) {
    const int axis = request.corner_axis(index);
    const int64_t size = request.layout.shape[axis];
    const int64_t lower = request.lower_corner[index];
    const int64_t upper = request.upper_corner[index];
    check_range(text("axis ", axis, " has a lower corner of"), lower, -limit, limit - 1);
    check_range(text("axis ", axis, " has an upper corner of"), upper, -limit, limit - 1);
    check_range(text("axis ", axis, " has a size of ", size, " and corners of ", lower, " and ",
                     upper, ", so size + upper - lower is"),
                size + upper - lower, 1, INT32_MAX + std::min<int64_t>(0, -lower));
  }
}

bool counts_pixels(const Request& request) { return !request.mode.is("W128"); }

void check_box(const Request& request) {
  for (int axis = 0; axis < request.layout.rank; ++axis) {
    if (request.kind == Kind::Tiled) {
      check_range(text("axis ", axis, " has a box of"), request.box[axis], 1, 256);
    }
    check_range(text("axis ", axis, " has an element stride of"), request.element_strides[axis], 1,
                8);
  }
  if (request.kind == Kind::Tiled) return;
  check_range("channels_per_pixel is", request.channels_per_pixel, 1, 256);
  if (counts_pixels(request)) {
    check_range("pixels_per_column is", request.pixels_per_column, 1, 1024);
  }
}

// The box's extent along the last axis.
struct Row {
  int64_t count;
  int64_t bits;
  std::string subject;

  explicit Row(const Request& request) {
    const int last = request.layout.last();
    const bool is_tiled = request.kind == Kind::Tiled;
    count = is_tiled ? request.box[last] : request.channels_per_pixel;
    bits = count * request.layout.type->shared_bits();
    subject = is_tiled ? text("axis ", last, " has a box of ", count)
                       : text("channels_per_pixel is ", count);
    subject += bits % 8 == 0 ? text(" (", bits / 8, " bytes)") : text(" (", bits, " bits)");
  }
};

void check_row(const Request& request) {
  const DataType& type = *request.layout.type;
  const Row row(request);
  if (type.is_spread && row.count != 128) {
    refuse(row.subject, ", which must be 128 for dtype ", type.name);
  }
  if (row.bits % (16 * 8) != 0) {
    refuse(row.subject, ", which must be a multiple of 16 bytes; use ",
           padded(row.count, type.shared_bits(), 16));
  }
  const int64_t span = std::atoi(std::string(request.swizzle.name).c_str());  // 0 for NONE.
  if (request.interleave.is("NONE") && span != 0 && row.bits > span * 8) {
    refuse(row.subject, ", which must be at most ", span, " bytes with swizzle ",
           request.swizzle.name, "; use ", span * 8 / type.shared_bits(), " or fewer");
  }
}

void require_swizzle(const Request& request, const std::string& reason,
                     std::initializer_list<std::string_view> allowed) {
  if (std::ranges::count(allowed, request.swizzle.name) != 0) return;
  std::string names;
  for (const std::string_view name : allowed) names += text(names.empty() ? "" : " or ", name);
  refuse("swizzle is ", request.swizzle.name, ", which must be ", names, " for ", reason);
}

void check_options(const Request& request) {
  const DataType& type = *request.layout.type;
  const std::string dtype = text("dtype ", type.name);
  if (!request.oob_fill.is("NONE") && !type.is_float) {
    refuse("oob_fill asks for NaN, which needs a floating-point dtype, and this one is ",
           type.name);
  }
  if (!request.interleave.is("NONE")) {
    if (request.layout.rank < 3) {
      refuse("the tensor has ", request.layout.rank, " axes, and must have 3 to ", kMaxRank,
             " with interleave ", request.interleave.name);
    }
    if (type.bits == 6) {
      refuse("interleave is ", request.interleave.name, ", which must be NONE for ", dtype);
    }
  }
  if (request.kind == Kind::Im2colWide) {
    require_swizzle(request, "wide im2col", {"64B", "128B", "128B_ATOM_32B"});
    if (type.is_spread && type.bits == 4)
      require_swizzle(request, dtype, {"128B", "128B_ATOM_32B"});
  } else if (type.bits == 6) {
    require_swizzle(request, dtype, {"NONE", "128B", "128B_ATOM_32B", "128B_ATOM_64B"});
  } else if (type.is_spread) {
    require_swizzle(request, dtype, {"NONE", "128B", "128B_ATOM_32B"});
  }
}

// CUDA's documentation does not give this limit.
void check_box_bytes(const Request& request, const Gpu& gpu) {
  int64_t values = 1;
  if (request.kind == Kind::Tiled) {
    for (int axis = 0; axis < request.layout.rank; ++axis) {
      const int64_t step = request.element_strides[axis];
      values *= (request.box[axis] + step - 1) / step;
    }
  } else {
    values =
        request.channels_per_pixel * (counts_pixels(request) ? request.pixels_per_column : 128);
  }
  const int64_t bytes = values * request.layout.type->shared_bits() / 8;
  if (bytes <= gpu.shared_bytes) return;
  refuse("the box holds ", bytes, " bytes, which must be at most ", gpu.shared_bytes,
         ", the shared memory of one multiprocessor");
}

}  // namespace

void check_address(uintptr_t address, const Layout& layout) {
  const uintptr_t excess = address % layout.alignment;
  if (excess == 0) return;
  refuse("the tensor's address must be a multiple of ", layout.alignment, ", and is ", excess,
         " bytes past one; start the slice at an aligned element");
}

void explain_failure(CUresult status) {
  if (status == CUDA_ERROR_NOT_SUPPORTED) capable_gpu();
  require_success(status);
  fail(PyExc_SystemError, "success needs no explanation");
}

void explain_refusal(CUresult status, const Request& request) {
  if (status != CUDA_ERROR_INVALID_VALUE && status != CUDA_ERROR_NOT_SUPPORTED) {
    explain_failure(status);
  }
  const Gpu gpu = capable_gpu();
  check_features(request, gpu);
  check_shape(request.layout);
  check_strides(request.layout);
  check_address(request.address, request.layout);
  check_box(request);
  check_options(request);
  check_row(request);
  if (request.kind != Kind::Tiled) check_corners(request);
  check_box_bytes(request, gpu);
  // The rest are documented, but not every driver enforces them.
  if (request.kind == Kind::Im2colWide) gpu.require(kBlackwell, "wide im2col", PyExc_RuntimeError);
  if (request.interleave.is("32B") && request.kind != Kind::Im2colWide) {
    require_swizzle(request, "interleave 32B", {"32B"});
  }
  refuse("the driver refused with ", status_name(status), ", though no known rule is broken");
}

}  // namespace bindings::tma
