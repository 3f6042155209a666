"""Finds out whether there is a real GPU, and keeps its tests apart from the fake driver."""

import functools
import sys

import pytest

from support.interpreters import run, run_python

_PROBE = """
    import ctypes

    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        print("no NVIDIA driver is installed")
    else:
        count = ctypes.c_int()
        status = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
        if status or not count.value:
            print(f"the driver finds no GPU (status {status})")
"""


@functools.cache
def why_no_gpu() -> str:
    """Empty if there is a GPU. Asks in a subprocess, since a loaded driver stays loaded."""
    return run_python(_PROBE).strip()


class IsolatedTest(pytest.Item):
    """Stands for a test that runs, with its fixtures, in a pytest process of its own."""

    def runtest(self) -> None:
        large = ["--large"] if self.config.getoption("large") else []
        pytest_command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
        output = run(*pytest_command, *large, self.nodeid, cwd=self.config.rootpath)
        for line in output.splitlines():
            if line.startswith("SKIPPED"):
                pytest.skip(line.partition(": ")[2])

    def reportinfo(self):
        return self.path, 0, self.name
