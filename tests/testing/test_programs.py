"""Whole programs on FakeGPU, and what a process has before and after it."""

import sys

import pytest

from fakes.build import build_driver, environment
from support import run_python
from support.cache import ROOT
from support.interpreters import run


@pytest.mark.parametrize(
    ("example", "words"),
    [("list_gpus", "NVIDIA H100"), ("streams_and_events", "16 MiB went to the GPU and back")],
)
def test_an_example_runs_with_nothing_on_the_path(example, words):
    code = f"""
        import runpy
        from cuda.bindings.testing import FakeGPU

        with FakeGPU():
            runpy.run_module("{example}", run_name="__main__")
    """
    assert words in run_python(code, env={"PYTHONPATH": str(ROOT / "examples"), "PATH": ""})


def test_the_real_driver_returns_and_sees_nothing_of_the_fake(toolkit):
    code = """
        from cuda.bindings import driver
        from cuda.bindings.testing import FakeGPU
        from fakes import Fake

        with Fake("libcuda.so.1") as real:
            real.on("cuDeviceGetCount", count=5)
            counts = [driver.cuDeviceGetCount()[1]]
            with FakeGPU(2):
                driver.cuInit(0)
                driver.cuCtxSetCurrent(driver.cuDevicePrimaryCtxRetain(0)[1])
                counts.append(driver.cuDeviceGetCount()[1])
                address = driver.cuMemAlloc(1)[1]
            counts.append(driver.cuDeviceGetCount()[1])
            statuses = driver.cuMemsetD8(address, 0, 1) + driver.cuMemFree(address)
            print(counts, list(map(int, statuses)), {call.name for call in real.calls})
    """
    found = run_python(code, env=environment(build_driver(toolkit)))
    assert found == "[5, 2, 5] [1, 0] {'cuDeviceGetCount'}\n"


def test_large_allocations_cost_what_is_touched():
    code = """
        from cuda.bindings.checked import runtime
        from cuda.bindings.testing import FakeGPU

        with FakeGPU(2):
            for device in range(2):
                runtime.cudaSetDevice(device)
                runtime.cudaMemset(runtime.cudaMalloc(70 << 30) + (69 << 30), 1, 4096)
                runtime.cudaDeviceSynchronize()
        print(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
    """
    assert int(run_python(code)) < 500_000  # KiB


def test_other_test_runs_import_no_bindings(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\n"
        "def test_other(pytestconfig):\n"
        "    assert '_cuda_bindings_pytest' in sys.modules\n"
        "    assert 'cuda.bindings' not in sys.modules\n"
    )
    assert "1 passed" in run(sys.executable, "-m", "pytest", cwd=tmp_path)
