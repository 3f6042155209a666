"""What the examples share: opening the GPU and compiling a kernel."""

from cuda.bindings.checked import driver, nvrtc


def open_gpu() -> int:
    """Makes the first GPU current. Returns its architecture, such as 90 for Hopper."""
    driver.cuInit(0)
    device = driver.cuDeviceGet(0)
    driver.cuCtxSetCurrent(driver.cuDevicePrimaryCtxRetain(device))
    attribute = driver.CUdevice_attribute
    major = attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
    minor = attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR
    return 10 * driver.cuDeviceGetAttribute(major, device) + driver.cuDeviceGetAttribute(
        minor, device
    )


def compile_program(source: str, *options: str) -> nvrtc.nvrtcProgram:
    """Compiles CUDA C++, or raises with the compiler's log. The caller destroys the program."""
    program = nvrtc.nvrtcCreateProgram(source, "example.cu")
    nvrtc.nvrtcCompileProgram(program, options)
    return program


def compile_cubin(source: str, architecture: int) -> bytes:
    program = compile_program(source, f"--gpu-architecture=sm_{architecture}")
    cubin = nvrtc.nvrtcGetCUBIN(program)
    nvrtc.nvrtcDestroyProgram(program)
    return cubin
