"""Builds launcher.pyx, which cimports the bindings, and launches a kernel through it.

This needs Cython, setuptools, a C compiler, and a toolkit's headers under CUDA_HOME.
"""

import importlib
import os
import shutil
import subprocess
import sys
import tempfile
from array import array
from pathlib import Path
from types import ModuleType

from common import compile_cubin, open_gpu
from cuda.bindings.checked import driver

SOURCE = 'extern "C" __global__ void add(int* total, int step) { *total += step; }'
TIMES = 1000


def build() -> ModuleType:
    headers = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "include")
    search_path = os.pathsep.join(filter(None, [os.environ.get("CPATH"), str(headers)]))
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(Path(__file__).with_name("launcher.pyx"), folder)
        command = [sys.executable, "-m", "Cython.Build.Cythonize", "-3iq", "launcher.pyx"]
        subprocess.run(command, cwd=folder, env={**os.environ, "CPATH": search_path}, check=True)
        sys.path.insert(0, folder)
        return importlib.import_module("launcher")


def main() -> None:
    module = driver.cuModuleLoadData(compile_cubin(SOURCE, open_gpu()))
    add = driver.cuModuleGetFunction(module, "add")
    total, result = driver.cuMemAlloc(4), array("i", [0])
    driver.cuMemsetD32(total, 0, 1)

    status = driver.CUresult(build().launch_repeatedly(add, total, TIMES))
    assert status == driver.CUresult.CUDA_SUCCESS, status.name

    driver.cuMemcpyDtoH(result, total, 4)
    driver.cuMemFree(total)
    driver.cuModuleUnload(module)
    assert result[0] == sum(range(TIMES))
    print(f"{TIMES} launches from Cython added up to {result[0]}")


if __name__ == "__main__":
    main()
