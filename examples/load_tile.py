"""Describes a matrix with cuTensorMapEncodeTiled, and has a kernel load one tile of it.

This needs compute capability 9.0 or later.
"""

import sys
from array import array

from common import open_gpu
from cuda.bindings.checked import Kernel, driver

ROWS, COLUMNS = 64, 128
TILE_ROWS, TILE_COLUMNS = 8, 32
TILE = TILE_ROWS * TILE_COLUMNS
SOURCE = (
    f"constexpr int kTile = {TILE};"
    + r"""
struct alignas(64) TensorMap { char opaque[128]; };

extern "C" __global__ void load_tile(const __grid_constant__ TensorMap map, int column, int row,
                                     int* out) {
    __shared__ alignas(128) int tile[kTile];
    __shared__ alignas(8) unsigned long long barrier;
    const unsigned tile_at = __cvta_generic_to_shared(tile);
    const unsigned barrier_at = __cvta_generic_to_shared(&barrier);
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier_at) : "memory");
        asm volatile("fence.proxy.async;" ::: "memory");
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                     ::"r"(barrier_at), "r"(unsigned{sizeof tile}) : "memory");
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%0], [%1, {%2, %3}], [%4];"
                     ::"r"(tile_at), "l"(&map), "r"(column), "r"(row), "r"(barrier_at) : "memory");
    }
    __syncthreads();
    for (unsigned arrived = 0; !arrived;) {
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0;"
                     " selp.u32 %0, 1, 0, p; }" : "=r"(arrived) : "r"(barrier_at) : "memory");
    }
    out[threadIdx.x] = tile[threadIdx.x];
}
"""
)


def describe(matrix: driver.CUdeviceptr) -> driver.CUtensorMap:
    # Dimensions run from the innermost outwards, and the innermost has no stride.
    return driver.cuTensorMapEncodeTiled(
        tensorDataType=driver.CUtensorMapDataType.CU_TENSOR_MAP_DATA_TYPE_INT32,
        globalAddress=matrix,
        globalDim=[COLUMNS, ROWS],
        globalStrides=[COLUMNS * 4],
        boxDim=[TILE_COLUMNS, TILE_ROWS],
        elementStrides=[1, 1],
        interleave=driver.CUtensorMapInterleave.CU_TENSOR_MAP_INTERLEAVE_NONE,
        swizzle=driver.CUtensorMapSwizzle.CU_TENSOR_MAP_SWIZZLE_NONE,
        l2Promotion=driver.CUtensorMapL2promotion.CU_TENSOR_MAP_L2_PROMOTION_NONE,
        oobFill=driver.CUtensorMapFloatOOBfill.CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
    )


def main() -> None:
    architecture = open_gpu()
    if architecture < 90:
        sys.exit(f"Tensor maps need sm_90 or later, and this GPU is sm_{architecture}.")
    load_tile = Kernel.compile(SOURCE, "load_tile")

    values, tile = array("i", range(ROWS * COLUMNS)), array("i", [0] * TILE)
    matrix, out = driver.cuMemAlloc(len(values) * 4), driver.cuMemAlloc(TILE * 4)
    driver.cuMemcpyHtoD(matrix, values, len(values) * 4)

    row, column = 16, 64
    load_tile(1, TILE, describe(matrix), column, row, out)
    driver.cuMemcpyDtoH(tile, out, TILE * 4)

    driver.cuMemFree(matrix)
    driver.cuMemFree(out)
    assert list(tile) == [
        values[(row + y) * COLUMNS + column + x]
        for y in range(TILE_ROWS)
        for x in range(TILE_COLUMNS)
    ]
    print(f"loaded the {TILE_ROWS} by {TILE_COLUMNS} tile at row {row}, column {column}")


if __name__ == "__main__":
    main()
