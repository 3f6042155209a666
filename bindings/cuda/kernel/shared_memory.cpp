#include "shared_memory.hpp"

#include "cuda/driver.hpp"

namespace bindings::kernel {

void allow_shared_memory(const Launchable& kernel, unsigned bytes) {
  constexpr auto kAllowed = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  constexpr int kOnAnyDevice = 48 << 10;
  if (bytes <= kernel.shared_unasked.load(std::memory_order_relaxed)) return;
  CUdevice device = 0;
  if (attempt(driver::fn_cuCtxGetDevice, &device) != CUDA_SUCCESS) return;
  auto* as_kernel = reinterpret_cast<CUkernel>(kernel.handle);
  auto* as_function = reinterpret_cast<CUfunction>(kernel.handle);
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    kernel.is_kernel ? attempt(driver::fn_cuKernelGetAttribute, &value, which, as_kernel, device)
                     : attempt(driver::fn_cuFuncGetAttribute, &value, which, as_function);
    return value;
  };
  const int own = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  kernel.shared_unasked = std::max(kOnAnyDevice - own, 0);
  if (std::cmp_less_equal(bytes, attribute(kAllowed))) return;
  int most = 0;
  attempt(driver::fn_cuDeviceGetAttribute, &most,
          CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device);
  most -= own;
  if (std::cmp_greater(bytes, most)) return;
  // All of it, so that threads which ask for different sizes cannot lower it for each other.
  kernel.is_kernel ? attempt(driver::fn_cuKernelSetAttribute, kAllowed, most, as_kernel, device)
                   : attempt(driver::fn_cuFuncSetAttribute, as_function, kAllowed, most);
}

}  // namespace bindings::kernel
