"""What pip installs today, unchanged, in an environment where our wheel stands in for NVIDIA's."""

import pytest

from fakes.build import build_nvml, environment
from support import run_python
from support.wheels import NEWEST_RELEASE, clients_of, pip, python_with

IMPORTED_OURS = """
import cuda.bindings
print(cuda.bindings.__generator__)
"""


@pytest.fixture(
    scope="module", params=[NEWEST_RELEASE, pytest.param("12.9", marks=pytest.mark.large)]
)
def python(request):
    return python_with(request.param, *clients_of(request.param), extra="[all]")


def test_pip_finds_every_requirement_met(python):
    assert "No broken requirements" in pip(python, "check")


def test_our_wheel_holds_no_client_back(python):
    """pip would rather install an old client than refuse our version."""
    outdated = pip(python, "list", "--outdated", "--format=json")
    held = [
        name for name in ("cuda-core", "numba-cuda", "nvmath-python") if f'"{name}"' in outdated
    ]
    assert held == [], outdated


@pytest.mark.parametrize(
    "modules",
    [
        "cuda.core, cuda.core.system",
        "numba.cuda",
        "nvmath",
        "nccl.core",
        "rmm",
        "cutlass, cutlass.cute",
        "cudnn.tensor_adapter",
    ],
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


def test_cuda_core_describes_a_device(python):
    code = """
        from fakes import Fake

        with Fake("libnvidia-ml.so.1") as nvml:
            from cuda.core import system

            nvml.on("nvmlDeviceGetCount_v2", deviceCount=2)
            nvml.on("nvmlDeviceGetName", name=b"Toy")
            nvml.on("nvmlDeviceGetArchitecture", arch=9)
            nvml.on("nvmlDeviceGetMemoryInfo_v2", memory={"total": 80})
            answer = {"nvmlReturn": 0, "valueType": 2, "value": {"ulVal": 2**40}}
            nvml.on("nvmlDeviceGetFieldValues", values=answer)
            device = system.Device(index=1)
            print(system.get_num_devices(), device.name, device.arch.name, device.memory_info.total)
            print(device.get_field_values([1])[0].value)
    """
    found = run_python(code, python=python, env=environment(build_nvml()))
    assert found == f"2 Toy HOPPER 80\n{2**40}\n"


def test_numba_types_our_enums(python):
    code = """
        from cuda.bindings import runtime
        from numba.cuda.typing.typeof import typeof

        mode = runtime.cudaRoundMode
        print(type(typeof(mode)).__name__, type(typeof(mode.cudaRoundZero)).__name__)
    """
    assert run_python(code, python=python) == "IntEnumClass IntEnumMember\n"
