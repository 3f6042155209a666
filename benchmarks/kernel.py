"""Times a launch with two tensors and two scalars: from C, `Kernel` and its peers.

It needs a GPU, a C++ compiler, Cython, torch, Triton, CuPy and cuda.core 1.0 or later.
Samples of the contenders alternate. The driver's own time drifts by more than the contenders
differ, so a ratio is the median of those within one round.
"""

import importlib
import os
import statistics
import sys
import timeit
from pathlib import Path

import cuda.bindings
import cuda.core
import cupy
import numpy
import torch
import triton
from contenders import build_floors
from cuda.bindings._internal import driver as loader
from cuda.bindings.checked import Kernel, driver

SOURCE = 'extern "C" __global__ void saxpy(float a, const float* x, float* y, size_t count) {}'
CALLS = 200  # Few enough that launches never wait for room in the driver's queue.
ROUNDS = 1000


@triton.jit
def in_triton(a, x, y, count):
    pass


def import_floor():
    headers = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "include")
    package = Path(cuda.bindings.__file__).parents[2]
    sys.path.append(str(build_floors(Path(sys.executable), package, [headers])))
    return importlib.import_module("floor")


def main():
    x, y = torch.zeros(2, 1024, device="cuda")
    device = cuda.core.Device()
    device.set_current()
    stream = device.create_stream()
    theirs = cuda.core.Program(SOURCE, "c++").compile("cubin").get_kernel("saxpy")
    function = driver.cuKernelGetFunction(int(theirs.handle))
    names = {
        "saxpy": Kernel(function, signature="float a, const float* x, float* y, size_t count"),
        "in_triton": in_triton,
        "cupy_x": cupy.asarray(x),
        "cupy_y": cupy.asarray(y),
        "x": x,
        "y": y,
        "other": torch.cuda.Stream(),
        "x_address": x.data_ptr(),
        "y_address": y.data_ptr(),
        "handle": int(stream.handle),
        "core": cuda.core,
        "core_arguments": (
            *(stream, cuda.core.LaunchConfig(grid=1, block=1), theirs),
            *(numpy.float32(2), x.data_ptr(), y.data_ptr(), numpy.uint64(1024)),
        ),
        "raw": cupy.RawKernel(SOURCE, "saxpy"),
        "raw_arguments": (numpy.float32(2), cupy.asarray(x), cupy.asarray(y), numpy.uint64(1024)),
    }
    statements = {
        "Kernel, torch tensors": "saxpy(1, 1, 2.0, x, y, 1024)",
        "Kernel, the same on another stream": "saxpy(1, 1, 2.0, x, y, 1024, stream=other)",
        "Kernel, CuPy arrays": "saxpy(1, 1, 2.0, cupy_x, cupy_y, 1024)",
        "Kernel, raw pointers": "saxpy(1, 1, 2.0, x_address, y_address, 1024, stream=handle)",
        "cuda.core.launch, raw pointers": "core.launch(*core_arguments)",
        "CuPy's RawKernel": "raw((1,), (1,), raw_arguments)",
        "Triton": "in_triton[(1,)](2.0, x, y, 1024)",
    }
    floor, table = import_floor(), loader._inspect_function_pointers()
    handles = int(stream.handle), 0, x.data_ptr(), int(function)
    timers = {
        "C": lambda count: timeit.timeit(
            lambda: floor.repeat(count, "launch", table, *handles), number=1
        )
    }
    timers |= {
        label: timeit.Timer(each, globals=names).timeit for label, each in statements.items()
    }
    samples = {label: [] for label in timers}
    current = torch.cuda.ExternalStream(int(stream.handle))
    with cupy.cuda.Stream.from_external(stream), torch.cuda.stream(current):
        for _ in range(ROUNDS):
            for label, timer in timers.items():
                samples[label].append(timer(CALLS) / CALLS)
                driver.cuCtxSynchronize()
    print(f"{torch.cuda.get_device_name()}, cuda.core {cuda.core.__version__}")
    for label, taken in samples.items():
        ratio = statistics.median(own / c for own, c in zip(taken, samples["C"], strict=True))
        print(f"{label:36} {statistics.median(taken) * 1e9:7.0f} ns {ratio:5.2f}x")


if __name__ == "__main__":
    main()
