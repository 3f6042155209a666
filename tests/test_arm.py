"""The wheel for Arm is cross-compiled, and passes the tests of the bindings under emulation."""

import os

import pytest

from support import arm, run_python
from support.cache import ROOT, TESTS
from support.interpreters import run

pytestmark = pytest.mark.large

# These compile more of the bindings, which the emulated Python cannot do.
BUILD_MODULES = ["bindings/test_newest_release.py", "checked/test_same_calls.py"]


@pytest.fixture(scope="module")
def root():
    return arm.debian_root()


@pytest.fixture(scope="module")
def wheel(root):
    return arm.build_wheel(root)


@pytest.fixture(scope="module")
def python(root, wheel):
    return arm.python_with(root, wheel)


def test_the_wheel_is_manylinux_for_arm(wheel):
    assert "-manylinux_2_" in wheel.name and wheel.name.endswith("_aarch64.whl")


def test_the_real_nvrtc_for_arm_compiles_a_kernel(python):
    code = """
        import platform, runpy, sys

        print(platform.machine())
        runpy.run_path(sys.argv[1], run_name="__main__")
    """
    output = run_python(code, ROOT / "examples" / "compile_without_gpu.py", python=python)
    assert output.startswith("aarch64\n") and "compiled a kernel" in output


@pytest.mark.parametrize("folder", ["bindings", "checked", "debugging", "nvml", "testing", "tma"])
def test_the_tests_on_fakes_pass(folder, root, python):
    command = [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", TESTS / folder]
    command += [f"--ignore={TESTS / name}" for name in BUILD_MODULES]
    command += ["-k", "not large_allocations"]  # The emulator spends memory on each mapped page.
    print(run(*command, cwd=ROOT, env=os.environ | arm.variables(root)))
