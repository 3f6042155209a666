"""The examples run, and each checks its own result. Without a GPU, their kernels still compile."""

import os
import sys

import pytest

from gpu import device
from support import find_toolkit, run_python
from support.cache import ROOT
from support.interpreters import run
from support.toolkit import include_folders

EXAMPLES = ROOT / "examples"
LAST_WORDS = {
    "launch_kernel": "right for all 100000 elements",
    "streams_and_events": "16 MiB went to the GPU and back",
    "link_time_optimization": "64 cubes",
    "nvvm_ir": "64 squares",
    "load_tile": "tile at row 16, column 64",
    "launch_from_cython": "added up to 499500",
    "list_gpus": " MiB",
}


@pytest.mark.gpu
@pytest.mark.parametrize("name", LAST_WORDS)
def test_example_runs(context, name):
    if name == "load_tile" and device.architecture() < 90:
        pytest.skip("tensor maps need compute capability 9.0")
    environment = dict(os.environ)
    if name == "launch_from_cython" and "CUDA_HOME" not in environment:
        environment |= headers()
    output = run(sys.executable, EXAMPLES / f"{name}.py", env=environment, timeout=120)
    assert LAST_WORDS[name] in output


def headers():
    folders = [os.environ.get("CPATH"), *map(str, include_folders(find_toolkit()))]
    return {"CPATH": os.pathsep.join(filter(None, folders))}


@pytest.mark.parametrize(
    ("name", "build", "expected"),
    [
        ("launch_kernel", "compile_cubin(SOURCE, 80)", "saxpy"),
        ("link_time_optimization", "build(80)", "cubes"),
        ("nvvm_ir", "build()", ".entry squares"),
        ("load_tile", "compile_cubin(SOURCE, 90)", "load_tile"),
        ("launch_from_cython", "dir(build())", "launch_repeatedly"),
    ],
)
def test_example_compiles_without_a_gpu(name, build, expected):
    environment = {"PYTHONPATH": str(EXAMPLES), **headers()}
    assert expected in run_python(
        f"from common import *; from {name} import *; print({build})", env=environment
    )
