"""Devices and contexts, as the driver, the runtime and NVML tell of them."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from cuda.bindings import nvml
from cuda.bindings.checked import driver, runtime

from testing.scenarios.common import attribute, new_context, read

LIMITS = {
    "MAX_THREADS_PER_BLOCK": ("maxThreadsPerBlock", 1024),
    "WARP_SIZE": ("warpSize", 32),
    "MAX_SHARED_MEMORY_PER_BLOCK": ("sharedMemPerBlock", 49152),
    "MAX_REGISTERS_PER_BLOCK": ("regsPerBlock", 65536),
    "TOTAL_CONSTANT_MEMORY": ("totalConstMem", 65536),
    "UNIFIED_ADDRESSING": ("unifiedAddressing", 1),
    "MANAGED_MEMORY": ("managedMemory", 1),
    "MEMORY_POOLS_SUPPORTED": ("memoryPoolsSupported", 1),
}


@pytest.fixture
def monitored():
    nvml.init_v2()
    yield nvml.device_get_handle_by_uuid(f"GPU-{uuid.UUID(bytes=driver.cuDeviceGetUuid(0).bytes)}")
    nvml.shutdown()


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_the_same_three_ways(name):
    field, value = LIMITS[name]
    number = driver.CUdevice_attribute[f"CU_DEVICE_ATTRIBUTE_{name}"]
    assert attribute(name) == value
    assert runtime.cudaDeviceGetAttribute(runtime.cudaDeviceAttr(number), 0) == value
    assert getattr(runtime.cudaGetDeviceProperties(0), field) == value


def test_the_largest_grid():
    assert list(runtime.cudaGetDeviceProperties(0).maxGridSize) == [2**31 - 1, 65535, 65535]


def test_the_count():
    assert driver.cuDeviceGetCount() == runtime.cudaGetDeviceCount() > 0


def test_the_version():
    assert driver.cuDriverGetVersion() == runtime.cudaDriverGetVersion() >= 12000


def test_the_total_memory():
    total = driver.cuDeviceTotalMem(0)
    assert total == driver.cuMemGetInfo()[1] == runtime.cudaGetDeviceProperties(0).totalGlobalMem


def test_a_device_is_found_by_its_bus():
    assert int(driver.cuDeviceGetByPCIBusId(runtime.cudaDeviceGetPCIBusId(0))) == 0


def test_a_device_is_no_peer_of_itself():
    assert driver.cuDeviceCanAccessPeer(0, 0) == 0


def test_the_name_of_a_status():
    assert driver.cuGetErrorName(driver.CUresult(2)) == "CUDA_ERROR_OUT_OF_MEMORY"
    assert runtime.cudaGetErrorName(runtime.cudaError_t(2)) == "cudaErrorMemoryAllocation"


def test_the_primary_context_is_active(context):
    assert driver.cuDevicePrimaryCtxGetState(0)[1] == 1
    assert driver.cuDevicePrimaryCtxRetain(0) == context
    driver.cuDevicePrimaryCtxRelease(0)


def test_contexts_form_a_stack(context):
    made = new_context()
    assert driver.cuCtxGetCurrent() == made
    driver.cuCtxPushCurrent(context)
    assert [driver.cuCtxPopCurrent(), driver.cuCtxGetCurrent()] == [context, made]
    driver.cuCtxDestroy(made)
    assert driver.cuCtxGetCurrent() == context


def test_a_context_has_its_flags_and_its_own_id(context):
    made = new_context(4)
    assert driver.cuCtxGetFlags() == 4
    assert driver.cuCtxGetId(made) != driver.cuCtxGetId(context)
    driver.cuCtxDestroy(made)


def test_setting_no_context_pops_one():
    driver.cuCtxSetCurrent(0)
    assert int(driver.cuCtxGetCurrent()) == 0


def test_a_new_thread_has_no_context():
    with ThreadPoolExecutor() as threads:
        assert int(threads.submit(driver.cuCtxGetCurrent).result()) == 0


def test_the_runtime_gives_a_thread_the_primary_context(context):
    def work():
        runtime.cudaFree(0)
        return driver.cuCtxGetCurrent()

    with ThreadPoolExecutor() as threads:
        assert threads.submit(work).result() == context


def test_initialising_a_device_makes_nothing_current():
    def work():
        runtime.cudaInitDevice(0, 0, 0)
        return driver.cuCtxGetCurrent()

    with ThreadPoolExecutor() as threads:
        assert int(threads.submit(work).result()) == 0


def test_the_runtime_uses_the_current_context():
    made = new_context()
    assert driver.cuStreamGetCtx(runtime.cudaStreamCreate()) == made
    driver.cuCtxDestroy(made)


def test_setting_a_device_replaces_the_context(context):
    made = new_context()
    runtime.cudaSetDevice(0)
    assert (driver.cuCtxGetCurrent(), runtime.cudaGetDevice()) == (context, 0)
    driver.cuCtxDestroy(made)


def test_another_context_reads_the_same_memory(memory):
    driver.cuMemsetD8(memory, 5, 4)
    driver.cuCtxSynchronize()
    made = new_context()
    assert read(memory, 5) == b"\5\5\5\5\0"
    driver.cuCtxDestroy(made)


def test_a_limit_is_kept():
    made = new_context()
    stack = driver.CUlimit.CU_LIMIT_STACK_SIZE
    assert driver.cuCtxGetLimit(stack) == 1024
    driver.cuCtxSetLimit(stack, 2048)
    assert runtime.cudaDeviceGetLimit(runtime.cudaLimit.cudaLimitStackSize) == 2048
    driver.cuCtxDestroy(made)


def test_the_last_error_is_kept_until_it_is_taken():
    from cuda.bindings import runtime as plain

    status, _ = plain.cudaMalloc(1 << 46)
    plain.cudaGetDeviceCount()
    assert plain.cudaPeekAtLastError() == plain.cudaGetLastError() == (status,) == (2,)
    assert plain.cudaGetLastError() == (0,)


def test_nvml_has_the_name(monitored):
    assert nvml.device_get_name(monitored) == driver.cuDeviceGetName(0)


def test_nvml_has_the_compute_capability(monitored):
    assert nvml.device_get_cuda_compute_capability(monitored) == (
        attribute("COMPUTE_CAPABILITY_MAJOR"),
        attribute("COMPUTE_CAPABILITY_MINOR"),
    )


def test_nvml_has_the_version(monitored):
    assert nvml.system_get_cuda_driver_version_v2() == driver.cuDriverGetVersion()


def test_nvml_finds_a_device_by_its_index(monitored):
    assert nvml.device_get_handle_by_index_v2(nvml.device_get_index(monitored)) == monitored


def test_nvml_adds_the_memory_up(monitored):
    info = nvml.device_get_memory_info_v2(monitored)
    assert info.total == info.reserved + info.used + info.free


def test_nvml_counts_an_allocation(monitored):
    address = driver.cuMemAlloc(1 << 30)
    assert nvml.device_get_memory_info_v2(monitored).used >= 1 << 30
    driver.cuMemFree(address)


def test_nvml_has_readings(monitored):
    assert 0 < nvml.device_get_temperature_v(monitored, nvml.TemperatureSensors.GPU) < 100
    assert 0 < nvml.device_get_power_usage(monitored) < 10**6
    assert nvml.device_get_utilization_rates(monitored).gpu in range(101)


def test_nvml_counts_its_users(monitored):
    nvml.init_v2()
    nvml.shutdown()
    assert nvml.device_get_count_v2() > 0
