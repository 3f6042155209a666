"""Prebuilt clients, unchanged, in an environment where our wheel stands in for NVIDIA's."""

import sys
from importlib.metadata import version

import pytest

from support import run_python
from support.cache import ROOT, cached
from support.interpreters import run

pytestmark = [
    pytest.mark.large,
    pytest.mark.skipif(
        not version("cuda-bindings").startswith("13."), reason="these clients are for CUDA 13"
    ),
]
CLIENTS = [
    "cuda-core==1.2.2",  # From 1.3 it refuses any bindings older than 13.5.
    "rmm-cu13==26.10.0",
    "numba-cuda==0.30.4",
    "nvidia-cutlass-dsl==4.9.0",
    "nvidia-cudnn-frontend==1.35.1",
]
IMPORTED_OURS = """
import sys
assert "cuda.bindings" in sys.modules, "the client did not import the bindings"
print(sys.modules["cuda.bindings"].__generator__)
"""


def pip(python, *arguments):
    return run(sys.executable, "-m", "pip", "--python", python, *arguments)


@pytest.fixture(scope="module")
def python():
    (wheel,) = (ROOT / "build" / "wheel").glob("*.whl")

    def install(folder):
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        pip(folder / "bin" / "python", "install", "--no-compile", f"{wheel}[all]", *CLIENTS)

    interpreter = cached("clients", [sys.version, wheel.name, CLIENTS], install) / "bin" / "python"
    # The clients stay in the cache while the wheel changes under one name.
    pip(interpreter, "install", "--force-reinstall", "--no-deps", wheel)
    return interpreter


def test_pip_finds_every_requirement_met(python):
    assert "No broken requirements" in pip(python, "check")


@pytest.mark.parametrize(
    "modules", ["cuda.core", "rmm", "numba.cuda", "cutlass, cutlass.cute", "cudnn.tensor_adapter"]
)
def test_a_client_imports(python, modules):
    assert run_python(f"import {modules}{IMPORTED_OURS}", python=python).startswith("cuda-bindgen")


def test_cuda_core_compiles_and_links_a_program(python):
    code = """
        from cuda.core import Linker, LinkerOptions, Program, ProgramOptions

        source = 'extern "C" __global__ void twice(float* x) { x[threadIdx.x] *= 2; }'
        options = ProgramOptions(arch="sm_80", link_time_optimization=True)
        ir = Program(source, code_type="c++", options=options).compile("ltoir")
        linker = Linker(ir, options=LinkerOptions(arch="sm_80", link_time_optimization=True))
        cubin = bytes(linker.link("cubin").code)
        print(cubin[1:4].decode(), b"twice" in cubin)
    """
    assert run_python(code, python=python) == "ELF True\n"
