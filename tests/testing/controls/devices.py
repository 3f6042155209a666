"""What a test sets, and what is left of a fake when it ends."""

import pytest
from cuda.bindings import driver as plain
from cuda.bindings import nvml
from cuda.bindings.checked import CudaError, Kernel, driver, runtime
from cuda.bindings.testing import Device, FakeGPU

from testing.scenarios.common import host

PROCESSORS = driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT


def test_three_libraries_agree_on_the_settings():
    small = Device(name="Small", memory=1000, compute_capability=(8, 6), processes={7: 100})
    with FakeGPU([Device(), small]):
        small.attributes[PROCESSORS] = 3
        runtime.cudaSetDevice(1)
        runtime.cudaMalloc(200)
        told = runtime.cudaGetDeviceProperties(1)
        assert (told.major, told.minor, told.multiProcessorCount) == (8, 6, 3)
        assert driver.cuMemGetInfo() == (700, 1000)
        nvml.init_v2()
        watched = nvml.device_get_handle_by_pci_bus_id_v2(driver.cuDeviceGetPCIBusId(1))
        assert nvml.device_get_name(watched) == "Small"
        assert nvml.device_get_memory_info_v2(watched).used == 300
        running = nvml.device_get_compute_running_processes_v3(watched)
        assert [each.used_gpu_memory for each in running] == [100, 200]
        with pytest.raises(nvml.NotSupportedError):
            nvml.device_get_fan_speed(watched)
        nvml.shutdown()


def test_a_machine_with_no_device():
    with FakeGPU(0):
        assert plain.cuInit(0) == (plain.CUresult.CUDA_ERROR_NO_DEVICE,)


@pytest.mark.parametrize(
    "settings",
    [
        {"devices": -1},
        {"devices": "2"},
        {"memory": 1.5},
        {"compute_capability": 90},
        {"heat": 1},
        {"energy": -1},
        {"processes": [1]},
    ],
)
def test_a_wrong_setting_is_named(settings):
    with pytest.raises((TypeError, ValueError), match=next(iter(settings))):
        FakeGPU(**settings)


@pytest.mark.fake_gpu(memory=5)
class TestMarks:
    @pytest.mark.fake_gpu(devices=3)
    def test_they_add_up_and_need_no_argument(self):
        assert (runtime.cudaGetDeviceCount(), runtime.cudaMemGetInfo()) == (3, (5, 5))


def test_one_fake_at_a_time(fake_gpu):
    with pytest.raises(RuntimeError, match="one at a time"), FakeGPU():
        pass
    assert runtime.cudaGetDeviceCount() == 1


def test_the_next_fake_is_clean():
    with FakeGPU(memory=100) as gpu:
        address, stream = runtime.cudaMalloc(100), runtime.cudaStreamCreate()
        pinned = host(runtime.cudaMallocHost(1), 1)
        gpu.on("cudaFree", lambda _: 1 / 0)
    with FakeGPU(memory=100) as gpu:
        assert runtime.cudaMemGetInfo() == (100, 100)
        with pytest.raises(CudaError, match="FakeGPU that has ended"):
            runtime.cudaMemset(address, 0, 1)
        with pytest.raises(CudaError, match="FakeGPU that has ended"):
            runtime.cudaFreeAsync(kept := runtime.cudaMallocAsync(1, 0), stream)
        runtime.cudaFree(kept)
        runtime.cudaStreamDestroy(stream)
        runtime.cudaFree(0)
        assert (pinned[0], gpu.leaks()) == (0, [])


def test_each_library_refuses_a_stale_handle_with_its_own_status():
    with FakeGPU() as gpu:
        handle = gpu.new_handle()
    with FakeGPU(), pytest.raises(nvml.InvalidArgumentError):
        nvml.device_get_name(handle)


def test_a_cached_kernel_serves_the_next_fake():
    with FakeGPU():
        kernel = Kernel.compile("__global__ void cached() {}", "cached")
    with FakeGPU() as gpu:
        gpu.record_only()
        runtime.cudaSetDevice(0)
        kernel(1, 1)
        assert len(gpu.launches) == 1
