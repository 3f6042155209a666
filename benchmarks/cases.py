"""What is timed: each case is one statement, which runs unchanged on both packages."""

from dataclasses import dataclass

LAUNCH_SIZES = (4, 16, 64, 128, 256, 512)


@dataclass(frozen=True)
class Case:
    name: str
    statement: str
    in_c: str = ""  # The loop of floor.cpp that makes the same call.
    in_pynvml: str = ""


def _launch(count: int) -> Case:
    return Case(
        f"cuLaunchKernel, {count} arguments",
        f"cuLaunchKernel(kernel{count}, 1, 1, 1, 1, 1, 1, 0, stream, arguments{count}, 0)",
        f"launch{count}",
    )


_ALLOCATE = Case("cuMemAllocAsync", "cuMemAllocAsync(256, stream)", "allocate")

CALLS = [
    Case("cuCtxGetCurrent", "cuCtxGetCurrent()", "get_context"),
    Case("cuDeviceGetAttribute", "cuDeviceGetAttribute(WARP_SIZE, device)", "get_attribute"),
    Case("cuStreamQuery, handle", "cuStreamQuery(stream)", "query_stream"),
    Case("cuStreamQuery, int", "cuStreamQuery(stream_int)", "query_stream"),
    Case("cuEventRecord", "cuEventRecord(event, stream)", "record_event"),
    _ALLOCATE,
    Case("cuMemcpyHtoDAsync", "cuMemcpyHtoDAsync(memory, buffer, 256, stream)", "copy"),
    Case("cuPointerGetAttribute", "cuPointerGetAttribute(MEMORY_TYPE, memory)", "get_pointer"),
    Case(
        "cuTensorMapEncodeTiled",
        "cuTensorMapEncodeTiled(FLOAT32, 2, address, shape, strides, box, steps,"
        " NO_INTERLEAVE, NO_SWIZZLE, NO_PROMOTION, NO_FILL)",
        "encode",
    ),
    _launch(4),
    _launch(16),
    Case("cuStreamSynchronize", "cuStreamSynchronize(stream)", "synchronize"),
]

# A real driver would run out of memory.
_ALLOCATE_AND_FREE = Case(
    "cuMemAllocAsync + cuMemFreeAsync",
    "cuMemFreeAsync(cuMemAllocAsync(256, stream)[1], stream)",
    "allocate_and_free",
)

GPU_CALLS = [
    *(_ALLOCATE_AND_FREE if case is _ALLOCATE else case for case in CALLS),
    Case(
        "cuLaunchKernelEx, 16 arguments",
        "cuLaunchKernelEx(config, kernel16, arguments16, 0)",
        "launch_ex",
    ),
    Case("cudaGetDevice", "cudaGetDevice()", "runtime_get_device"),
    Case("cudaStreamQuery", "cudaStreamQuery(stream)", "runtime_query_stream"),
    Case("cudaEventRecord", "cudaEventRecord(event, stream)", "runtime_record_event"),
]

OBJECTS = [
    *(
        Case(statement, statement)
        for statement in (
            "CUstream(5)",
            "CUlaunchConfig()",
            "CUlaunchAttribute()",
            "CUDA_MEMCPY3D()",
            "CUgraphNodeParams()",
            "cudaDeviceProp()",
            "CUresult(0)",
        )
    ),
    Case("setting a field", "config.gridDimX = 1"),
]

LAUNCHES = [_launch(count) for count in LAUNCH_SIZES]

OTHERS = [
    Case("driver.cuInit, the attribute alone", "driver.cuInit"),
    Case("CUresult.CUDA_SUCCESS", "CUresult.CUDA_SUCCESS"),
]

NVML = [
    Case(
        "Power usage",
        "device_get_power_usage(gpu)",
        "",
        "nvmlDeviceGetPowerUsage(handle)",
    ),
    Case("Name", "device_get_name(gpu)", "", "nvmlDeviceGetName(handle)"),
    Case(
        "Memory, one field read",
        "device_get_memory_info_v2(gpu).used",
        in_pynvml="nvmlDeviceGetMemoryInfo(handle, nvmlMemory_v2).used",
    ),
    Case(
        "Four processes, pids read",
        "[each.pid for each in device_get_compute_running_processes_v3(gpu)]",
        in_pynvml="[each.pid for each in nvmlDeviceGetComputeRunningProcesses(handle)]",
    ),
    Case(
        "One field value, read",
        "device_get_field_values(gpu, [1])[0].value.ui_val[0]",
        in_pynvml="nvmlDeviceGetFieldValues(handle, [1])[0].value.uiVal",
    ),
    Case(
        "A call that raises",
        "try: device_get_fan_speed(gpu)\nexcept NotSupportedError: pass",
        in_pynvml="try: nvmlDeviceGetFanSpeed(handle)\nexcept NVMLError_NotSupported: pass",
    ),
]

NVML_BY_MODULE = Case("nvml.device_get_power_usage(gpu)", "nvml.device_get_power_usage(gpu)")

FLOORS = [
    Case("empty extension function", "nothing()"),
    Case("the same, releasing the GIL", "release_gil()"),
]
