"""Compiles two sources to LTO IR, has nvJitLink optimise them as one, and runs the result."""

from array import array

from common import compile_program, open_gpu
from cuda.bindings import nvjitlink
from cuda.bindings.checked import Kernel, driver, nvrtc

SOURCES = {
    "kernel": """
        extern __device__ int cube(int);
        extern "C" __global__ void cubes(int* out) { out[threadIdx.x] = cube(threadIdx.x); }
    """,
    "library": "__device__ int cube(int x) { return x * x * x; }",
}
COUNT = 64


def compile_lto_ir(source: str, architecture: int) -> bytes:
    program = compile_program(source, f"--gpu-architecture=compute_{architecture}", "-dlto")
    ir = nvrtc.nvrtcGetLTOIR(program)
    nvrtc.nvrtcDestroyProgram(program)
    return ir


def build(architecture: int) -> bytearray:
    linker = nvjitlink.create(2, [f"-arch=sm_{architecture}", "-lto"])
    try:
        for name, source in SOURCES.items():
            ir = compile_lto_ir(source, architecture)
            nvjitlink.add_data(linker, nvjitlink.InputType.LTOIR, ir, len(ir), name)
        nvjitlink.complete(linker)
        cubin = bytearray(nvjitlink.get_linked_cubin_size(linker))
        nvjitlink.get_linked_cubin(linker, cubin)
        return cubin
    finally:
        nvjitlink.destroy(linker)


def main() -> None:
    module = driver.cuModuleLoadData(build(open_gpu()))
    cubes = Kernel(driver.cuModuleGetFunction(module, "cubes"), signature="int* out")
    result = array("i", [0] * COUNT)
    size = COUNT * result.itemsize
    out = driver.cuMemAlloc(size)
    cubes(1, COUNT, out)
    driver.cuMemcpyDtoH(result, out, size)
    driver.cuMemFree(out)
    driver.cuModuleUnload(module)
    assert list(result) == [x**3 for x in range(COUNT)]
    print(f"the linked kernel computed {COUNT} cubes")


if __name__ == "__main__":
    main()
