"""Moves memory on two streams through the runtime, ordered and timed by events."""

import ctypes
import random

from common import check
from cuda.bindings import runtime

SIZE = 16 << 20


def main() -> None:
    kind = runtime.cudaMemcpyKind
    upload, download = check(runtime.cudaStreamCreate()), check(runtime.cudaStreamCreate())
    start, uploaded, end = (check(runtime.cudaEventCreate()) for _ in range(3))

    # Copies are asynchronous only to and from page-locked memory.
    source, target = check(runtime.cudaMallocHost(SIZE)), check(runtime.cudaMallocHost(SIZE))
    data = random.randbytes(SIZE)
    ctypes.memmove(source, data, SIZE)
    device = check(runtime.cudaMalloc(SIZE))

    check(runtime.cudaEventRecord(start, upload))
    check(runtime.cudaMemcpyAsync(device, source, SIZE, kind.cudaMemcpyHostToDevice, upload))
    check(runtime.cudaEventRecord(uploaded, upload))

    check(runtime.cudaStreamWaitEvent(download, uploaded, 0))
    check(runtime.cudaMemsetAsync(device, 0xFF, 16, download))
    check(runtime.cudaMemcpyAsync(target, device, SIZE, kind.cudaMemcpyDeviceToHost, download))
    check(runtime.cudaEventRecord(end, download))
    check(runtime.cudaEventSynchronize(end))

    assert ctypes.string_at(target, SIZE) == b"\xff" * 16 + data[16:]
    milliseconds = check(runtime.cudaEventElapsedTime(start, end))
    print(f"{SIZE >> 20} MiB went to the GPU and back in {milliseconds:.2f} ms")

    check(runtime.cudaFree(device))
    for memory in (source, target):
        check(runtime.cudaFreeHost(memory))
    for event in (start, uploaded, end):
        check(runtime.cudaEventDestroy(event))
    for stream in (upload, download):
        check(runtime.cudaStreamDestroy(stream))


if __name__ == "__main__":
    main()
