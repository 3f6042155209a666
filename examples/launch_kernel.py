"""Compiles a kernel and launches it, with no framework."""

from array import array

from cuda.bindings.checked import Kernel, driver

SOURCE = """
extern "C" __global__ void saxpy(float a, const float* x, float* y, size_t count) {
    const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    if (i < count) y[i] += a * x[i];
}
"""
COUNT, BLOCK = 100_000, 256


def main() -> None:
    saxpy = Kernel.compile(SOURCE, "saxpy")  # It makes a context, if the thread has none.

    x, y = array("f", range(COUNT)), array("f", [1] * COUNT)
    size = COUNT * x.itemsize
    device_x, device_y = driver.cuMemAlloc(size), driver.cuMemAlloc(size)
    driver.cuMemcpyHtoD(device_x, x, size)
    driver.cuMemcpyHtoD(device_y, y, size)

    saxpy((COUNT + BLOCK - 1) // BLOCK, BLOCK, 2, device_x, device_y, COUNT)
    driver.cuMemcpyDtoH(y, device_y, size)

    driver.cuMemFree(device_x)
    driver.cuMemFree(device_y)
    assert list(y) == [2 * value + 1 for value in x]
    print(f"saxpy is right for all {COUNT} elements")


if __name__ == "__main__":
    main()
