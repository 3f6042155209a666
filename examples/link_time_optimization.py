"""Compiles two sources to LTO IR, has nvJitLink optimise them as one, and runs the result."""

from array import array

from common import check, compile_program, open_gpu
from cuda.bindings import driver, nvjitlink, nvrtc

SOURCES = {
    "kernel": """
        extern __device__ int cube(int);
        extern "C" __global__ void cubes(int* out) { out[threadIdx.x] = cube(threadIdx.x); }
    """,
    "library": "__device__ int cube(int x) { return x * x * x; }",
}
COUNT = 64


def compile_lto_ir(source: str, architecture: int) -> bytearray:
    program = compile_program(source, f"--gpu-architecture=compute_{architecture}", "-dlto")
    ir = bytearray(check(nvrtc.nvrtcGetLTOIRSize(program)))
    check(nvrtc.nvrtcGetLTOIR(program, ir))
    check(nvrtc.nvrtcDestroyProgram(program))
    return ir


def build(architecture: int) -> bytearray:
    # nvjitlink returns no status: it raises nvJitLinkError.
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
    module = check(driver.cuModuleLoadData(build(open_gpu())))
    cubes = check(driver.cuModuleGetFunction(module, "cubes"))
    result = array("i", [0] * COUNT)
    size = COUNT * result.itemsize
    out = check(driver.cuMemAlloc(size))
    check(driver.cuLaunchKernel(cubes, 1, 1, 1, COUNT, 1, 1, 0, None, ([out], [None]), None))
    check(driver.cuMemcpyDtoH(result, out, size))
    check(driver.cuMemFree(out))
    check(driver.cuModuleUnload(module))
    assert list(result) == [x**3 for x in range(COUNT)]
    print(f"the linked kernel computed {COUNT} cubes")


if __name__ == "__main__":
    main()
