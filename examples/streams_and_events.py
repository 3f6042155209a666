"""Moves memory on two streams through the runtime, ordered and timed by events."""

import ctypes
import random

from cuda.bindings.checked import runtime

SIZE = 16 << 20


def main() -> None:
    kind = runtime.cudaMemcpyKind
    upload, download = runtime.cudaStreamCreate(), runtime.cudaStreamCreate()
    start, uploaded, end = (runtime.cudaEventCreate() for _ in range(3))

    # Copies are asynchronous only to and from page-locked memory.
    source, target = runtime.cudaMallocHost(SIZE), runtime.cudaMallocHost(SIZE)
    data = random.randbytes(SIZE)
    ctypes.memmove(source, data, SIZE)
    device = runtime.cudaMalloc(SIZE)

    runtime.cudaEventRecord(start, upload)
    runtime.cudaMemcpyAsync(device, source, SIZE, kind.cudaMemcpyHostToDevice, upload)
    runtime.cudaEventRecord(uploaded, upload)

    runtime.cudaStreamWaitEvent(download, uploaded, 0)
    runtime.cudaMemsetAsync(device, 0xFF, 16, download)
    runtime.cudaMemcpyAsync(target, device, SIZE, kind.cudaMemcpyDeviceToHost, download)
    runtime.cudaEventRecord(end, download)
    runtime.cudaEventSynchronize(end)

    assert ctypes.string_at(target, SIZE) == b"\xff" * 16 + data[16:]
    milliseconds = runtime.cudaEventElapsedTime(start, end)
    print(f"{SIZE >> 20} MiB went to the GPU and back in {milliseconds:.2f} ms")

    runtime.cudaFree(device)
    for memory in (source, target):
        runtime.cudaFreeHost(memory)
    for event in (start, uploaded, end):
        runtime.cudaEventDestroy(event)
    for stream in (upload, download):
        runtime.cudaStreamDestroy(stream)


if __name__ == "__main__":
    main()
