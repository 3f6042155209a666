"""Code for type checkers to read. It never runs.

A line that they must flag says so with an ignore comment, which is itself an error where unused.
"""

import ctypes
from array import array
from pathlib import Path

import numpy
from cuda.bindings import checked, driver, libnvvm, nvjitlink, nvml, nvrtc, runtime
from typing_extensions import assert_type


def results() -> None:
    status, memory = driver.cuMemAlloc(1024)
    assert_type(status, driver.CUresult)
    assert_type(memory, driver.CUdeviceptr)
    (status,) = driver.cuMemFree(memory)
    status, nodes, count = driver.cuGraphGetNodes(driver.CUgraph(), numNodes=2)
    assert_type(nodes, list[driver.CUgraphNode])
    assert_type(count, int)
    assert_type(runtime.cudaGetDeviceProperties(0)[1].name, bytes)
    assert_type(nvrtc.nvrtcVersion(), tuple[nvrtc.nvrtcResult, int, int])
    assert_type(libnvvm.version(), tuple[int, int])


def arguments(stream: runtime.cudaStream_t, maybe: driver.CUstream | None) -> None:
    for handle in (stream, maybe, 0):
        driver.cuStreamSynchronize(handle)
    driver.cuMemcpyDtoH(bytearray(4), 1, 4)
    driver.cuMemcpyDtoH(array("i", [0]), 1, 4)
    driver.cuMemcpyDtoH((ctypes.c_int * 1)(), 1, 4)
    driver.cuMemcpyDtoH(numpy.zeros(4, dtype=numpy.float32), 1, numpy.int64(4))
    driver.cuModuleLoad(Path("kernel.cubin"))
    driver.cuLaunchHostFunc(stream, print, "text")
    driver.cuLaunchKernel(0, 1, 1, 1, 1, 1, 1, 0, stream, ((1, 2.0), (ctypes.c_int, None)), None)


def fields() -> None:
    properties = driver.CUmemAllocationProp(type=1, location=driver.CUmemLocation(id=0))
    properties.location.type = 1
    assert_type(properties.location.type, driver.CUmemLocationType)


def management(device: int) -> None:
    assert_type(nvml.device_get_name(device), str)
    assert_type(nvml.device_get_memory_info_v2(device).used, int)
    assert_type(nvml.device_get_clock_info(device, nvml.ClockType.SM), int)
    assert_type(nvml.device_get_accounting_pids(device)[0], int)
    for process in nvml.device_get_compute_running_processes_v3(device):
        assert_type(process, nvml.ProcessInfo)
    values = nvml.device_get_field_values(device, [nvml.FieldId.DEV_ECC_CURRENT, (1, 2)])
    assert_type(values[0], nvml.FieldValue)
    nvml.device_set_clock_offsets(device, nvml.Memory())  # type: ignore[arg-type]
    nvml.PciInfo().bus = "0"  # type: ignore[assignment]


def mistakes() -> None:
    driver.cuMemAlloc("1024")  # type: ignore[arg-type]
    driver.cuMemAlloc(None)  # type: ignore[arg-type]
    driver.cuInit()  # type: ignore[call-arg]
    driver.cuMemCreate(1, driver.CUmemLocation(), 0)  # type: ignore[arg-type]
    driver.cuMemcpyHtoD(1, "text", 4)  # type: ignore[arg-type]
    driver.cuModuleLoad(3)  # type: ignore[arg-type]
    driver.cuLaunchHostFunc(0, lambda: None, None)  # type: ignore[arg-type, misc]
    driver.CUmemLocation(identity=0)  # type: ignore[call-arg]
    driver.CUmemLocation().id = "0"  # type: ignore[assignment]
    nvjitlink.create(1, [1.5])  # type: ignore[list-item]
    _status, _extra = driver.cuInit(0)  # type: ignore[misc]


def checked_calls(stream: driver.CUstream, event: driver.CUevent) -> None:
    assert_type(checked.driver.cuMemAlloc(8), driver.CUdeviceptr)
    assert_type(checked.driver.cuStreamQuery(stream), bool)
    assert_type(checked.driver.cuDeviceGetName(0), str)
    assert_type(checked.nvrtc.nvrtcGetCUBIN(checked.nvrtc.nvrtcCreateProgram("", "a.cu")), bytes)
    checked.driver.cuStreamSynchronize(0)
    checked.driver.cuStreamSynchronize(event)  # type: ignore[arg-type]
    checked.driver.cuCtxGetLimit(driver.CUmemorytype.CU_MEMORYTYPE_HOST)  # type: ignore[arg-type]
    checked.Kernel(driver.CUfunction(1))((1, 2), 32, 2.0, stream=stream)
    checked.Kernel(driver.CUfunction(1))(1, 32, stream=event)  # type: ignore[arg-type]


def deprecations() -> None:
    driver.cuCtxDetach(0)  # type: ignore[deprecated]
    runtime.cudaDeviceGetSharedMemConfig()  # type: ignore[deprecated]
