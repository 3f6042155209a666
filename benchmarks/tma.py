"""Times making a tensor map from a tensor, with `tma.tiled` and with cuda.core, in one run.

It needs a GPU of compute capability 9.0, torch, CuPy and cuda.core 1.0 or later. Samples of the
contenders alternate, and each figure is the best of its samples.
"""

import timeit

import cuda.core
import cupy
import torch
from cuda.bindings import tma
from cuda.core.utils import StridedMemoryView

BOX = (64, 32)
CALLS = 1000
ROUNDS = 50


def compare(name, tensor):
    view = StridedMemoryView.from_dlpack(tensor, stream_ptr=-1)
    contenders = {
        "tma.tiled": lambda: tma.tiled(tensor, BOX),
        "cuda.core": lambda: StridedMemoryView.from_dlpack(tensor, -1).as_tensor_map(BOX),
        "cuda.core, from a view made earlier": lambda: view.as_tensor_map(BOX),
    }
    samples = {label: [] for label in contenders}
    for _ in range(ROUNDS):
        for label, function in contenders.items():
            samples[label].append(timeit.timeit(function, number=CALLS) / CALLS)
    ours = min(samples["tma.tiled"])
    for label, times in samples.items():
        print(f"{name:6} {label:36} {min(times) * 1e9:7.0f} ns {min(times) / ours:5.1f}x")


def main():
    cuda.core.Device().set_current()
    print(f"{torch.cuda.get_device_name()}, cuda.core {cuda.core.__version__}")
    compare("torch", torch.zeros(1024, 1024, device="cuda"))
    compare("CuPy", cupy.zeros((1024, 1024), "float32"))


if __name__ == "__main__":
    main()
