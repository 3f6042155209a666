"""Times the call of a small GEMM on torch tensors, beside nvmath-python's bindings.

It needs a GPU, torch, nvmath-python and a wheel that was built with `--add cublas`.
Samples of the contenders alternate. A ratio is the median of those within one round.
"""

import statistics
import timeit

import numpy
import nvmath
import torch
from cuda.bindings.checked import cublas
from nvmath.bindings import cublas as peer

CALLS = 200  # Few enough that launches never wait for room in the driver's queue.
ROUNDS = 500
PEER = "nvmath-python, data_ptr()"
CALL = "{}(handle, 0, 0, size, size, size, {}, {}, 16, {}, 16, {}, {}, 16)"
STATEMENTS = {
    PEER: CALL.format("theirs", "one", "a.data_ptr()", "b.data_ptr()", "zero", "c.data_ptr()"),
    "checked.cublas, tensors": CALL.format("ours", 1.0, "a", "b", 0.0, "c"),
    "checked.cublas, data_ptr()": CALL.format(
        "ours", 1.0, "a.data_ptr()", "b.data_ptr()", 0.0, "c.data_ptr()"
    ),
}


def compare(names):
    timers = {label: timeit.Timer(each, globals=names) for label, each in STATEMENTS.items()}
    samples = {label: [] for label in timers}
    for _ in range(ROUNDS):
        for label, timer in timers.items():
            samples[label].append(timer.timeit(CALLS) / CALLS)
            torch.cuda.synchronize()
    for label, taken in samples.items():
        ratio = statistics.median(a / b for a, b in zip(taken, samples[PEER], strict=True))
        print(f"  {label:28} {statistics.median(taken) * 1e9:7.0f} ns {ratio:5.2f}x")


def main():
    a, b, c = torch.zeros(3, 16, 16, device="cuda")
    handle, scalars = cublas.cublasCreate(), numpy.array([1, 0], "f4")
    cublas.cublasSetStream(handle, torch.cuda.current_stream())
    names = {"ours": cublas.cublasSgemm, "theirs": peer.sgemm, "handle": int(handle)}
    # The peer takes its scalars by address. Making those is left out of its time.
    names |= {"a": a, "b": b, "c": c, "one": scalars.ctypes.data, "zero": scalars.ctypes.data + 4}
    print(f"{torch.cuda.get_device_name()}, nvmath-python {nvmath.__version__}")
    for size, title in (16, "16 by 16"), (0, "Empty, so cuBLAS launches nothing"):
        print(title)
        compare(names | {"size": size})


if __name__ == "__main__":
    main()
