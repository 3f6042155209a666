"""Unchanged clients on FakeGPU, with no driver and nothing on PATH."""

import textwrap

import pytest

from support import run_python
from support.wheels import NEWEST_RELEASE, clients_of, python_with

CORE = """
import numpy
from cuda.core import *

device = Device()
device.set_current()
stream = device.create_stream()
"""


@pytest.fixture(scope="module")
def on_fake():
    """Runs code twice, each time on a new fake, since clients keep things between tests."""
    python = python_with(NEWEST_RELEASE, *clients_of(NEWEST_RELEASE), extra="[all]")

    def run(code, start=""):
        body = textwrap.indent(start + textwrap.dedent(code), " " * 8)
        program = "from cuda.bindings.testing import FakeGPU\nfor _ in range(2):\n"
        program += f"    with FakeGPU(devices=2) as gpu:\n{body}"
        first, second = run_python(program, python=python, env={"PATH": ""}).splitlines()
        assert first == second
        return first

    return run


def test_cuda_core_describes_the_devices(on_fake):
    code = """
        told = device.properties
        names = [name for name in dir(told) if not name.startswith("_")]
        assert all(getattr(told, name) is not None for name in names)
        print(len(Device.get_all_devices()), device.name, device.arch, told.multiprocessor_count)
    """
    assert on_fake(code, CORE) == "2 NVIDIA H100 80GB HBM3 90 132"


def test_cuda_core_s_streams_and_events(on_fake):
    code = """
        other = device.create_stream(options=StreamOptions(nonblocking=True, priority=-1))
        start = stream.record(options=EventOptions(timing_enabled=True))
        other.wait(stream)
        end = other.record(options=EventOptions(timing_enabled=True))
        was_done = end.is_done
        end.sync()
        print(was_done, end.is_done, end - start >= 0, other.priority, other.device.device_id)
    """
    assert on_fake(code, CORE) == "False True True -1 0"


@pytest.mark.parametrize(
    "resource",
    [
        "device.memory_resource",
        "DeviceMemoryResource(device, DeviceMemoryResourceOptions(max_size=1 << 21))",
        "ManagedMemoryResource()",
        "PinnedMemoryResource()",
        "VirtualMemoryResource(device)",
    ],
)
def test_cuda_core_s_buffers_and_copies(on_fake, resource):
    code = f"""
        resource = {resource}
        buffer = resource.allocate(1 << 21, stream=stream)
        source, target = (LegacyPinnedMemoryResource().allocate(1 << 21) for _ in range(2))
        numpy.from_dlpack(source)[:] = 7
        buffer.copy_from(source, stream=stream)
        buffer.copy_to(target, stream=stream)
        before = numpy.from_dlpack(target)[-1]
        stream.sync()
        after = numpy.from_dlpack(target)[-1]
        for each in (buffer, source, target):
            each.close()
        print(before == 7, after, [call for call in gpu.leaks() if "Alloc" in call.function])
    """
    # A copy within the host is done when it returns.
    assert on_fake(code, CORE) == f"{resource.startswith('Pinned')} 7 []"


@pytest.mark.parametrize("target", ["cubin", "ptx"])
def test_cuda_core_s_compiled_launch(on_fake, target):
    code = f"""
        def fill(grid, block, out, value):
            numpy.asarray(out)[: block[0]] = value

        gpu.stand_in("fill", fill)
        source = "template <class T> __global__ void fill(T* x, T v) {{ x[threadIdx.x] = v; }}"
        program = Program(source, "c++", ProgramOptions(arch=f"sm_{{device.arch}}"))
        kernel = program.compile("{target}", name_expressions=["fill<int>"]).get_kernel("fill<int>")
        out = LegacyPinnedMemoryResource().allocate(16)
        launch(stream, LaunchConfig(grid=1, block=4), kernel, out, numpy.int32(5))
        stream.sync()
        print(numpy.from_dlpack(out).view("i4"), kernel.num_arguments, gpu.launches[0].block)
    """
    assert on_fake(code, CORE) == "[5 5 5 5] 2 (4, 1, 1)"


def test_cuda_core_s_system(on_fake):
    code = """
        from cuda.core import system

        gpu.devices[1].temperature = 81
        watched = system.Device(index=1)
        same = watched.to_cuda_device()
        print(system.get_num_devices(), watched.arch.name, same.device_id, end=" ")
        print(watched.temperature.get_sensor(), watched.memory_info.used)
    """
    assert on_fake(code) == "2 HOPPER 1 81 0"


def test_numba_s_launch_is_recorded(on_fake):
    code = """
        from numba import cuda

        @cuda.jit
        def clear(array):
            array[0] = 0

        gpu.record_only("clear")
        clear[1024, 2](cuda.device_array(1))
        print([(each.kernel, each.block) for each in gpu.launches])
    """
    assert on_fake(code) == "[('__main__::clear', (2, 1, 1))]"


def test_numba_s_arrays(on_fake):
    code = """
        import numpy
        from numba import cuda

        array = cuda.to_device(numpy.arange(6).reshape(2, 3))
        stream = cuda.stream()
        row = cuda.to_device(array[1].copy_to_host(), stream=stream).copy_to_host(stream=stream)
        stream.synchronize()
        print(array.copy_to_host().sum(), row, cuda.is_available(), len(cuda.gpus))
    """
    assert on_fake(code) == "15 [3 4 5] True 2"
