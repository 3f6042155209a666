"""Loads one tile of a torch tensor through a tensor map. This needs compute capability 9.0."""

# pyright: basic

import torch  # type: ignore[import-not-found,unused-ignore]
from cuda.bindings import tma
from cuda.bindings.checked import Kernel

SOURCE = r"""
struct __align__(64) TensorMap { char opaque[128]; };

extern "C" __global__ void load_tile(const __grid_constant__ TensorMap map, int row, int column,
                                     float* out) {
  __shared__ __align__(128) float tile[16 * 32];
  __shared__ long long state;
  const unsigned target = __cvta_generic_to_shared(tile);
  const unsigned barrier = __cvta_generic_to_shared(&state);
  if (threadIdx.x == 0) {
    // Unlike the arguments of `tma`, the instruction's coordinates start at the last axis.
    asm volatile(
        "mbarrier.init.shared.b64 [%0], 1;"
        "fence.proxy.async;"
        "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        "  [%2], [%3, {%4, %5}], [%0];"
        :: "r"(barrier), "n"(sizeof tile), "r"(target), "l"(&map), "r"(column), "r"(row)
        : "memory");
  }
  __syncthreads();
  asm volatile(
      "{ .reg .pred done; wait: mbarrier.try_wait.parity.shared.b64 done, [%0], 0;"
      "  @!done bra wait; }" :: "r"(barrier) : "memory");
  out[threadIdx.x] = tile[threadIdx.x];
}
"""

matrix = torch.randn(100, 256, device="cuda")[:, :200]  # A view with padded rows.
tensor_map = tma.tiled(matrix, (16, 32))

kernel = Kernel.compile(SOURCE, "load_tile")
tile = torch.empty(16, 32, device="cuda")
kernel(1, 16 * 32, tensor_map, 40, 64, tile)
assert torch.equal(tile, matrix[40:56, 64:96])
print("the tile equals matrix[40:56, 64:96]")

try:
    tma.tiled(torch.zeros(100, 65, device="cuda"), (16, 32))
except ValueError as error:
    print(error)
