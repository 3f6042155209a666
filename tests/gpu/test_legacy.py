"""A program with only legacy imports runs a kernel and warns. Once migrated, it is quiet."""

import argparse
import re
import subprocess
import sys

import pytest
from cuda.bindings._version import __legacy_stage__

from cuda_bindgen import migrate
from fakes.build import build_driver
from support.cache import TESTS

pytestmark = pytest.mark.skipif(__legacy_stage__ == "removed", reason="built with --legacy removed")

PROGRAM = """\
from cuda import cuda, nvrtc
import cuda.cudart as cudart

import array
import ctypes

SOURCE = b'extern "C" __global__ void square(int* x) { x[threadIdx.x] *= x[threadIdx.x]; }'


def ok(result):
    assert result[0] == 0, result[0]
    return result[-1]


ok(cuda.cuInit(0))
device = ok(cuda.cuDeviceGet(0))
ok(cuda.cuCtxSetCurrent(ok(cuda.cuDevicePrimaryCtxRetain(device))))
which = cuda.CUdevice_attribute
major = ok(cuda.cuDeviceGetAttribute(which.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device))
minor = ok(cuda.cuDeviceGetAttribute(which.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))

program = ok(nvrtc.nvrtcCreateProgram(SOURCE, b"square.cu", 0, [], []))
ok(nvrtc.nvrtcCompileProgram(program, 1, [b"--gpu-architecture=sm_%d%d" % (major, minor)]))
cubin = bytearray(ok(nvrtc.nvrtcGetCUBINSize(program)))
ok(nvrtc.nvrtcGetCUBIN(program, cubin))
kernel = ok(cuda.cuModuleGetFunction(ok(cuda.cuModuleLoadData(cubin)), b"square"))

numbers = array.array("i", [1, 2, 3, 4])
memory = ok(cuda.cuMemAlloc(16))
ok(cuda.cuMemcpyHtoD(memory, numbers, 16))
ok(cuda.cuLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, 0, ((int(memory),), (ctypes.c_void_p,)), 0))
ok(cuda.cuMemcpyDtoH(numbers, memory, 16))
print(numbers.tolist(), ok(cudart.cudaGetErrorName(cudart.cudaError_t.cudaSuccess)).decode())
"""

# Runs the program on a fake driver that does the kernel's work itself.
ON_FAKE_DRIVER = """
import runpy, sys
sys.path.append(sys.argv[1])
from fakes import Fake

def answer_capability(call):
    call["pi"][0] = 9 if call["attrib"] == 75 else 0

def launch(call):
    assert call["kernelParams"][0].cast("void*")[0] == numbers
    numbers.write([each * each for each in numbers[: call["blockDimX"]]])

with Fake(sys.argv[2]) as driver:
    numbers = driver.allocate(16).cast("int")
    driver.on("cuDeviceGetAttribute", answer_capability)
    driver.on("cuMemAlloc", dptr=numbers)
    driver.on("cuMemcpyHtoD", lambda call: numbers.write(call["srcHost"].read(16)))
    driver.on("cuMemcpyDtoH", lambda call: call["dstHost"].write(numbers.read(16)))
    driver.on("cuLaunchKernel", launch)
    runpy.run_path(sys.argv[3], run_name="__main__")
"""


def python(*arguments):
    """Keeps PYTHONPATH, which may be all that finds our package and the generator."""
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def check_migration(folder, *launcher):
    program = folder / "program.py"
    program.write_text(PROGRAM)

    before = python(*launcher, program)
    assert before.stdout == "[1, 4, 9, 16] cudaSuccess\n"
    warnings = re.findall(r"program\.py:(\d+): \w+Warning: (\S+) is deprecated", before.stderr)
    assert warnings == [("1", "cuda.cuda"), ("1", "cuda.nvrtc"), ("2", "cuda.cudart")]

    # Not through the command line, whose other commands need more than a GPU machine may have.
    parser = argparse.ArgumentParser()
    migrate.add_arguments(parser)
    assert migrate.run(parser.parse_args([str(program)])) == 0
    after = python("-W", "error", *launcher, program)
    assert (after.stdout, after.stderr) == (before.stdout, "")


@pytest.mark.gpu
def test_on_a_gpu(tmp_path):
    check_migration(tmp_path)


def test_on_the_fake_driver(tmp_path, toolkit):
    check_migration(tmp_path, "-c", ON_FAKE_DRIVER, TESTS, build_driver(toolkit))
