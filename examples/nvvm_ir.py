"""Compiles NVVM IR to PTX with libnvvm, and runs it."""

from array import array

from common import open_gpu
from cuda.bindings import nvvm
from cuda.bindings.checked import Kernel, driver

IR = b"""
target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-\
f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define void @squares(i32* %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %square = mul i32 %thread, %thread
  %slot = getelementptr i32, i32* %out, i32 %thread
  store i32 %square, i32* %slot
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{void (i32*)* @squares, !"kernel", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0}
"""
COUNT = 64


def build() -> bytearray:
    program = nvvm.create_program()
    try:
        nvvm.add_module_to_program(program, IR, len(IR), "squares.ll")
        nvvm.compile_program(program, 1, ["-arch=compute_75"])  # Later GPUs run this PTX too.
        ptx = bytearray(nvvm.get_compiled_result_size(program))
        nvvm.get_compiled_result(program, ptx)
        return ptx
    except nvvm.nvvmError as error:
        log = bytearray(nvvm.get_program_log_size(program))
        nvvm.get_program_log(program, log)
        raise RuntimeError(log.rstrip(b"\0").decode()) from error
    finally:
        nvvm.destroy_program(program)


def main() -> None:
    open_gpu()
    module = driver.cuModuleLoadData(build())
    squares = Kernel(driver.cuModuleGetFunction(module, "squares"), signature="int* out")
    result = array("i", [0] * COUNT)
    size = COUNT * result.itemsize
    out = driver.cuMemAlloc(size)
    squares(1, COUNT, out)
    driver.cuMemcpyDtoH(result, out, size)
    driver.cuMemFree(out)
    driver.cuModuleUnload(module)
    assert list(result) == [x * x for x in range(COUNT)]
    print(f"the kernel from NVVM IR computed {COUNT} squares")


if __name__ == "__main__":
    main()
