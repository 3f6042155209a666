"""With only NVIDIA's wheels, and no toolkit in sight of the linker, a kernel compiles and links."""

import os
from pathlib import Path

import pytest

from support.interpreters import run
from support.wheels import NEWEST_RELEASE, python_with

PROGRAM = """
from cuda.bindings import nvjitlink
from cuda.bindings.checked import nvrtc

program = nvrtc.nvrtcCreateProgram('extern "C" __global__ void wanted() {}', "k.cu")
nvrtc.nvrtcCompileProgram(program, ["-arch=compute_80"])
ptx = nvrtc.nvrtcGetPTX(program)
linker = nvjitlink.create(1, ["-arch=sm_80"])
nvjitlink.add_data(linker, nvjitlink.InputType.PTX, ptx, len(ptx), "k.ptx")
nvjitlink.complete(linker)
cubin = bytearray(nvjitlink.get_linked_cubin_size(linker))
nvjitlink.get_linked_cubin(linker, cubin)
assert b"wanted" in cubin
print("%d.%d" % nvrtc.nvrtcVersion())
print(*{line.split()[-1] for line in open("/proc/self/maps") if "/libnv" in line})
"""


@pytest.mark.parametrize(
    ("ours", "release", "suffix"),
    [
        pytest.param("12.9", "12.0", "-cu12", marks=pytest.mark.large),
        pytest.param("12.9", "12.9", "-cu12", marks=pytest.mark.large),
        (NEWEST_RELEASE, "13.0", ""),
        (NEWEST_RELEASE, NEWEST_RELEASE, ""),
    ],
)
def test_a_kernel_compiles_and_links(ours, release, suffix):
    wheels = (f"nvidia-{name}{suffix}=={release}.*" for name in ("cuda-nvrtc", "nvjitlink"))
    python = python_with(ours, *wheels)
    maps = Path("/proc/self/maps").read_text().split()
    linker = next(word for word in maps if Path(word).name.startswith("ld-"))
    hidden = ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "LD_LIBRARY_PATH")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    version, *files = run(linker, "--inhibit-cache", python, "-c", PROGRAM, env=env).split()
    assert version == release
    assert len(files) >= 2
    assert [file for file in files if not Path(file).is_relative_to(python.parents[1])] == []
