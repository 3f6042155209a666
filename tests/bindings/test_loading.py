"""What happens at import and at the first call, each in a new process."""

import re
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

from fakes.build import build_driver, environment
from support import run_python
from support.system import file_name

DRIVER = file_name("libcuda.so.1")


def test_importing_loads_no_cuda_library():
    files = run_python("""
        from cuda.bindings import driver, nvjitlink, nvrtc, nvvm, runtime
        from support.system import loaded_files
        print(*loaded_files(), sep="\\n")
    """)
    names = {Path(file).name for file in files.splitlines()}
    assert f"nvvm{EXTENSION_SUFFIXES[0]}" in names
    of_cuda = (name for name in names if re.match("(lib|nv)?(cuda|nv)", name))
    assert [name for name in of_cuda if not name.endswith(EXTENSION_SUFFIXES[0])] == []


def test_a_missing_library_is_named_at_each_call_until_it_is_there(toolkit):
    probe = [sys.executable, "-c", f"import ctypes; ctypes.CDLL({DRIVER!r})"]
    if subprocess.run(probe, capture_output=True).returncode == 0:
        pytest.skip("this machine has a driver")
    program = """
        import ctypes, sys, pytest
        from cuda.bindings import driver
        for _ in range(2):
            with pytest.raises(RuntimeError, match=f"{sys.argv[2]}.*Install the NVIDIA driver"):
                driver.cuInit(0)
        ctypes.CDLL(sys.argv[1])
        assert driver.cuInit(0) == (0,)
    """
    run_python(program, build_driver(toolkit), DRIVER)


def test_a_missing_symbol_fails_only_its_own_call(toolkit):
    program = """
        import pytest
        from cuda.bindings import _internal, driver
        from cuda.bindings._internal.utils import FunctionNotFoundError
        with pytest.raises(FunctionNotFoundError, match="cuMemAlloc_v2.*install the NVIDIA driver"):
            driver.cuMemAlloc(1)
        assert driver.cuInit(0) == (0,)
        assert _internal.driver._inspect_function_pointer("__cuMemAlloc_v2") == 0
        assert _internal.driver._inspect_function_pointers()["__cuInit"] != 0
    """
    run_python(program, env=environment(build_driver(toolkit, without=["cuMemAlloc"])))


@pytest.mark.parametrize(("setting", "suffix"), [(None, ""), ("0", ""), ("1", "_ptsz")])
def test_per_thread_default_streams(toolkit, setting, suffix):
    program = """
        import sys
        from cuda.bindings import driver
        from fakes import Fake
        with Fake(sys.argv[1]) as fake:
            driver.cuStreamSynchronize(0), driver.cuInit(0)
        print(*(call.symbol for call in fake.calls))
    """
    env = {"CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM": setting}
    symbols = run_python(program, build_driver(toolkit), env=env).split()
    assert symbols == [f"cuStreamSynchronize{suffix}", "cuInit"]


def test_an_old_driver_is_warned_of_once(toolkit):
    program = """
        import sys, warnings
        from cuda.bindings import utils
        from fakes import Fake
        with Fake(sys.argv[1]) as fake, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            fake.on("cuDriverGetVersion", driverVersion=11080)
            utils.warn_if_cuda_major_version_mismatch(), utils.warn_if_cuda_major_version_mismatch()
        print(*(each.message for each in caught))
    """
    assert run_python(program, build_driver(toolkit)).count("supports only CUDA 11") == 1
