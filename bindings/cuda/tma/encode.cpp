#include "encode.hpp"

#include <algorithm>
#include <limits>

#include "cuda/driver.hpp"
#include "python/text.hpp"
#include "refusals.hpp"

namespace bindings::tma {
namespace {

// A value that does not fit becomes one that the driver refuses, and never wraps into a valid one.
template <typename Integer>
Integer saturated(int64_t value) {
  return std::in_range<Integer>(value) ? static_cast<Integer>(value)
                                       : std::numeric_limits<Integer>::max();
}

// The driver counts axes from the innermost.
template <typename Integer>
std::array<Integer, kMaxRank> reversed(const PerAxis& values, int count) {
  std::array<Integer, kMaxRank> result{};
  for (int index = 0; index < count; ++index) {
    result[index] = saturated<Integer>(values[count - 1 - index]);
  }
  return result;
}

CUresult call_driver(CUtensorMap& map, const Request& request) {
  const Layout& layout = request.layout;
  const CUtensorMapDataType type = layout.type->value;
  const auto rank = static_cast<cuuint32_t>(layout.rank);
  auto* address = reinterpret_cast<void*>(request.address);
  const auto shape = reversed<cuuint64_t>(layout.shape, layout.rank);
  const auto strides = reversed<cuuint64_t>(layout.strides, layout.rank - 1);
  const auto steps = reversed<cuuint32_t>(request.element_strides, layout.rank);
  const auto interleave = static_cast<CUtensorMapInterleave>(request.interleave.value);
  const auto swizzle = static_cast<CUtensorMapSwizzle>(request.swizzle.value);
  const auto promotion = static_cast<CUtensorMapL2promotion>(request.l2_promotion.value);
  const auto fill = static_cast<CUtensorMapFloatOOBfill>(request.oob_fill.value);

  if (request.kind == Kind::Tiled) {
    const auto box = reversed<cuuint32_t>(request.box, layout.rank);
    return call(driver::fn_cuTensorMapEncodeTiled, &map, type, rank, address, shape.data(),
                strides.data(), box.data(), steps.data(), interleave, swizzle, promotion, fill);
  }

  const auto lower = reversed<int>(request.lower_corner, request.corner_count());
  const auto upper = reversed<int>(request.upper_corner, request.corner_count());
  const auto channels = saturated<cuuint32_t>(request.channels_per_pixel);
  const auto pixels = saturated<cuuint32_t>(request.pixels_per_column);
#if BINDINGS_TMA_HAS_BLACKWELL
  if (request.kind == Kind::Im2colWide) {
    const auto mode = static_cast<CUtensorMapIm2ColWideMode>(request.mode.value);
    return call(driver::fn_cuTensorMapEncodeIm2colWide, &map, type, rank, address, shape.data(),
                strides.data(), lower[0], upper[0], channels, pixels, steps.data(), interleave,
                mode, swizzle, promotion, fill);
  }
#endif
  return call(driver::fn_cuTensorMapEncodeIm2col, &map, type, rank, address, shape.data(),
              strides.data(), lower.data(), upper.data(), channels, pixels, steps.data(),
              interleave, swizzle, promotion, fill);
}

bool is_small(const Layout& layout) {
  constexpr double kLeastLarge = 128 << 10;
  double bytes = static_cast<double>(layout.shape[layout.last()]) * layout.type->bits / 8;
  for (int axis = 0; axis < layout.last(); ++axis)
    bytes +=
        static_cast<double>(layout.shape[axis] - 1) * static_cast<double>(layout.strides[axis]);
  return bytes < kLeastLarge;
}

// Some drivers before 13.2 set a bit that is only right for large tensors. CCCL clears it too.
void mend_small_map(CUtensorMap& map, const Layout& layout) {
  constexpr uint64_t kForLargeTensors = uint64_t{1} << 21;
  if ((map.opaque[1] & kForLargeTensors) == 0 || !is_small(layout)) return;
  int version = 0;
  require_success(call(driver::fn_cuDriverGetVersion, &version));
  if (version < 13020) map.opaque[1] &= ~kForLargeTensors;
}

}  // namespace

void encode(CUtensorMap& map, const Request& request) {
  const CUresult status = call_driver(map, request);
  if (status != CUDA_SUCCESS) explain_refusal(status, request);
  mend_small_map(map, request.layout);
}

void encode_address(CUtensorMap& map, uintptr_t address, const Layout& layout) {
  const CUresult status =
      call(driver::fn_cuTensorMapReplaceAddress, &map, reinterpret_cast<void*>(address));
  // The map is opaque, so this does not count on the driver to recall the stricter alignment.
  if (status == CUDA_SUCCESS || status == CUDA_ERROR_INVALID_VALUE) check_address(address, layout);
  if (status != CUDA_SUCCESS) explain_failure(status);
}

}  // namespace bindings::tma
