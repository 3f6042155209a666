"""Compiles a kernel with NVRTC and links it with nvJitLink. This needs no GPU and no driver.

It is in the plain style, where a call returns its status. The other examples use `checked`.
"""

import cuda.bindings
from cuda.bindings import nvjitlink, nvrtc

SOURCE = 'extern "C" __global__ void twice(float* x) { x[threadIdx.x] *= 2; }'

status, program = nvrtc.nvrtcCreateProgram(SOURCE, "twice.cu", 0, [], [])
assert status == nvrtc.nvrtcResult.NVRTC_SUCCESS, status
(status,) = nvrtc.nvrtcCompileProgram(program, 1, ["--gpu-architecture=compute_80"])
assert status == nvrtc.nvrtcResult.NVRTC_SUCCESS, status
status, size = nvrtc.nvrtcGetPTXSize(program)
ptx = bytearray(size)
nvrtc.nvrtcGetPTX(program, ptx)
nvrtc.nvrtcDestroyProgram(program)
assert b".entry twice" in ptx

linker = nvjitlink.create(1, ["-arch=sm_80"])
nvjitlink.add_data(linker, nvjitlink.InputType.PTX, ptx, len(ptx), "twice.ptx")
nvjitlink.complete(linker)
cubin = bytearray(nvjitlink.get_linked_cubin_size(linker))
nvjitlink.get_linked_cubin(linker, cubin)
nvjitlink.destroy(linker)
assert cubin.startswith(b"\x7fELF")

print(f"cuda.bindings {cuda.bindings.__version__}, made by {cuda.bindings.__generator__}:")
print(f"compiled a kernel to {len(ptx)} bytes of PTX and {len(cubin)} bytes of machine code")
