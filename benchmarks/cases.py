"""What is timed: statements as programs write them, which run unchanged on both packages."""

from dataclasses import dataclass

LAUNCH_SIZES = (4, 16, 64, 128, 256, 512)


@dataclass(frozen=True)
class Case:
    name: str
    statement: str
    in_c: str = ""  # The loop of floor.cpp that makes the same call.
    in_pynvml: str = ""
    loads_numpy: bool = False  # Its threads would make the other cases dearer.

    @property
    def checked(self) -> str:
        """A tensor map's rank follows from its lists there."""
        return self.statement.replace("driver.", "checked.").replace("FLOAT32, 2,", "FLOAT32,")


def _launch(count: int) -> Case:
    return Case(
        f"cuLaunchKernel, {count} arguments",
        f"driver.cuLaunchKernel(kernel{count}, 1, 1, 1, 1, 1, 1, 0, stream, arguments{count}, 0)",
        f"launch{count}",
    )


_ALLOCATE = Case("cuMemAllocAsync", "driver.cuMemAllocAsync(256, stream)", "allocate")

CALLS = [
    Case("cuCtxGetCurrent", "driver.cuCtxGetCurrent()", "get_context"),
    Case("cuDeviceGetAttribute", "driver.cuDeviceGetAttribute(WARP_SIZE, device)", "get_attribute"),
    Case("cuStreamQuery, handle", "driver.cuStreamQuery(stream)", "query_stream"),
    Case("cuStreamQuery, int", "driver.cuStreamQuery(stream_int)", "query_stream"),
    Case("cuEventRecord", "driver.cuEventRecord(event, stream)", "record_event"),
    _ALLOCATE,
    Case("cuMemcpyHtoDAsync", "driver.cuMemcpyHtoDAsync(memory, buffer, 256, stream)", "copy"),
    Case(
        "cuPointerGetAttribute", "driver.cuPointerGetAttribute(MEMORY_TYPE, memory)", "get_pointer"
    ),
    Case(
        "cuTensorMapEncodeTiled",
        "driver.cuTensorMapEncodeTiled(FLOAT32, 2, address, shape, strides, box, steps,"
        " NO_INTERLEAVE, NO_SWIZZLE, NO_PROMOTION, NO_FILL)",
        "encode",
    ),
    _launch(4),
    _launch(16),
    Case("cuStreamSynchronize", "driver.cuStreamSynchronize(stream)", "synchronize"),
]

# A real driver would run out of memory.
_ALLOCATE_AND_FREE = Case(
    "cuMemAllocAsync + cuMemFreeAsync",
    "driver.cuMemFreeAsync(driver.cuMemAllocAsync(256, stream)[1], stream)",
    "allocate_and_free",
)

GPU_CALLS = [
    *(_ALLOCATE_AND_FREE if case is _ALLOCATE else case for case in CALLS),
    Case(
        "cuLaunchKernelEx, 16 arguments",
        "driver.cuLaunchKernelEx(config, kernel16, arguments16, 0)",
        "launch_ex",
    ),
    Case("cudaGetDevice", "runtime.cudaGetDevice()", "runtime_get_device"),
    Case("cudaStreamQuery", "runtime.cudaStreamQuery(stream)", "runtime_query_stream"),
    Case("cudaEventRecord", "runtime.cudaEventRecord(event, stream)", "runtime_record_event"),
]

TRACED = [CALLS[0], CALLS[1], _launch(4)]

OBJECTS = [
    *(
        Case(statement, statement)
        for statement in (
            "driver.CUstream(5)",
            "driver.CUlaunchConfig()",
            "driver.CUlaunchAttribute()",
            "driver.CUDA_MEMCPY3D()",
            "driver.CUgraphNodeParams()",
            "runtime.cudaDeviceProp()",
            "driver.CUresult(0)",
        )
    ),
    Case("setting a field", "config.gridDimX = 1"),
]

LAUNCHES = [_launch(count) for count in LAUNCH_SIZES]

OTHERS = [
    Case("driver.cuInit", "driver.cuInit"),
    Case("CUresult.CUDA_SUCCESS", "CUresult.CUDA_SUCCESS"),
    Case("reading a field", "config.gridDimX"),
    Case("reading a handle's field", "config.hStream"),
    Case("int(stream)", "int(stream)"),
]

NVML = [
    Case(
        "Power usage",
        "nvml.device_get_power_usage(gpu)",
        "",
        "pynvml.nvmlDeviceGetPowerUsage(handle)",
    ),
    Case("Name", "nvml.device_get_name(gpu)", "", "pynvml.nvmlDeviceGetName(handle)"),
    Case(
        "Memory, one field read",
        "nvml.device_get_memory_info_v2(gpu).used",
        in_pynvml="pynvml.nvmlDeviceGetMemoryInfo(handle, pynvml.nvmlMemory_v2).used",
    ),
    Case(
        "Four processes, pids read",
        "[each.pid for each in nvml.device_get_compute_running_processes_v3(gpu)]",
        in_pynvml="[each.pid for each in pynvml.nvmlDeviceGetComputeRunningProcesses(handle)]",
        loads_numpy=True,
    ),
    Case(
        "One field value, read",
        "nvml.device_get_field_values(gpu, [1])[0].value.ui_val[0]",
        in_pynvml="pynvml.nvmlDeviceGetFieldValues(handle, [1])[0].value.uiVal",
        loads_numpy=True,
    ),
    Case(
        "A call that raises",
        "try: nvml.device_get_fan_speed(gpu)\nexcept nvml.NotSupportedError: pass",
        in_pynvml="try: pynvml.nvmlDeviceGetFanSpeed(handle)\n"
        "except pynvml.NVMLError_NotSupported: pass",
    ),
]

FLOORS = [
    Case("empty extension function", "nothing()"),
    Case("the same, releasing the GIL", "release_gil()"),
]
