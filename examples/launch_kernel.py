"""Compiles a kernel with NVRTC and launches it through the driver."""

import ctypes
from array import array

from common import check, compile_cubin, open_gpu
from cuda.bindings import driver

SOURCE = """
extern "C" __global__ void saxpy(float a, const float* x, float* y, size_t count) {
    const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    if (i < count) y[i] += a * x[i];
}
"""
COUNT, BLOCK = 100_000, 256


def main() -> None:
    module = check(driver.cuModuleLoadData(compile_cubin(SOURCE, open_gpu())))
    saxpy = check(driver.cuModuleGetFunction(module, "saxpy"))

    x, y = array("f", range(COUNT)), array("f", [1] * COUNT)
    size = COUNT * x.itemsize
    device_x, device_y = check(driver.cuMemAlloc(size)), check(driver.cuMemAlloc(size))
    check(driver.cuMemcpyHtoD(device_x, x, size))
    check(driver.cuMemcpyHtoD(device_y, y, size))

    # The type None passes an object of the bindings as the C value that it holds.
    arguments = (2.0, device_x, device_y, COUNT), (ctypes.c_float, None, None, ctypes.c_size_t)
    blocks = (COUNT + BLOCK - 1) // BLOCK
    check(driver.cuLaunchKernel(saxpy, blocks, 1, 1, BLOCK, 1, 1, 0, None, arguments, None))
    check(driver.cuMemcpyDtoH(y, device_y, size))

    check(driver.cuMemFree(device_x))
    check(driver.cuMemFree(device_y))
    check(driver.cuModuleUnload(module))
    assert list(y) == [2 * value + 1 for value in x]
    print(f"saxpy is right for all {COUNT} elements")


if __name__ == "__main__":
    main()
