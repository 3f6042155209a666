"""Copies, fills, streams, events and callbacks."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
from cuda.bindings.checked import driver, runtime

from testing.scenarios.common import DATA, SIZE, host, read, struct

KIND = runtime.cudaMemcpyKind
COPIES = {
    "cuMemcpy": lambda to, of, stream: driver.cuMemcpy(to, of, SIZE),
    "cuMemcpyAsync": lambda to, of, stream: driver.cuMemcpyAsync(to, of, SIZE, stream),
    "cuMemcpyDtoD": lambda to, of, stream: driver.cuMemcpyDtoD(to, of, SIZE),
    "cuMemcpyDtoDAsync": lambda to, of, stream: driver.cuMemcpyDtoDAsync(to, of, SIZE, stream),
    "cudaMemcpyAsync": lambda to, of, stream: runtime.cudaMemcpyAsync(
        to, of, SIZE, KIND.cudaMemcpyDeviceToDevice, stream
    ),
    "cudaMemcpyPeer": lambda to, of, stream: runtime.cudaMemcpyPeer(to, 0, of, 0, SIZE),
}
FILLS = {
    "cuMemsetD8": (lambda at: driver.cuMemsetD8(at, 1, 3), "0101010000000000"),
    "cuMemsetD16": (lambda at: driver.cuMemsetD16(at, 0x0102, 3), "0201020102010000"),
    "cuMemsetD32": (lambda at: driver.cuMemsetD32(at + 4, 0x01020304, 1), "0000000004030201"),
    "cuMemsetD8Async": (lambda at: driver.cuMemsetD8Async(at + 1, 2, 1, 0), "0002000000000000"),
    "cuMemsetD2D8": (lambda at: driver.cuMemsetD2D8(at, 4, 3, 2, 2), "0303000003030000"),
    "cuMemsetD2D16": (lambda at: driver.cuMemsetD2D16(at, 4, 0x0405, 1, 2), "0504000005040000"),
    "cudaMemset": (lambda at: runtime.cudaMemset(at, 0x1FF, 2), "ffff000000000000"),
    "cudaMemset2D": (lambda at: runtime.cudaMemset2D(at, 3, 6, 1, 3), "0600000600000600"),
    "nothing": (lambda at: driver.cuMemsetD8(at, 1, 0), "0000000000000000"),
}


def event(flags=0):
    return driver.cuEventCreate(flags)


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_within_the_device(name, memory, stream):
    driver.cuMemcpyHtoD(source := int(driver.cuMemAlloc(SIZE)), DATA, SIZE)
    driver.cuCtxSynchronize()
    COPIES[name](memory, source, stream)
    driver.cuCtxSynchronize()
    assert read(memory) == DATA


@pytest.mark.parametrize("name", FILLS)
def test_a_fill(name, memory):
    fill, expected = FILLS[name]
    fill(memory)
    assert read(memory, 8).hex() == expected


def test_a_copy_of_nothing_needs_no_address():
    assert driver.cuMemcpyDtoD(0, 0, 0) is None


def test_a_copy_within_the_host():
    runtime.cudaMemcpy(target := bytearray(SIZE), DATA, SIZE, KIND.cudaMemcpyHostToHost)
    assert target == DATA


def test_a_copy_of_rows(memory):
    runtime.cudaMemcpy2D(memory, 4, DATA[1:], 16, 2, 2, KIND.cudaMemcpyHostToDevice)
    assert read(memory, 8).hex() == "0102000011120000"


def test_a_copy_of_a_box(memory):
    source = numpy.arange(64, dtype="u1")
    of = {"srcMemoryType": 1, "srcHost": source.ctypes.data, "srcPitch": 4, "srcHeight": 4}
    to = {"dstMemoryType": 2, "dstDevice": memory, "dstPitch": 2, "dstHeight": 2}
    box = {"srcXInBytes": 1, "srcY": 1, "srcZ": 1, "WidthInBytes": 2, "Height": 2, "Depth": 2}
    driver.cuMemcpy3D(struct(driver.CUDA_MEMCPY3D, **of, **to, **box))
    assert read(memory, 8) == source.reshape(4, 4, 4)[1:3, 1:3, 1:3].tobytes()


def test_pageable_memory_may_change_once_its_upload_returns(memory, stream):
    driver.cuMemcpyHtoDAsync(memory, source := bytearray(DATA), SIZE, stream)
    source[:] = bytes(SIZE)
    driver.cuStreamSynchronize(stream)
    assert read(memory) == DATA


def test_a_download_to_pageable_memory_is_done_when_it_returns(memory, stream):
    driver.cuMemsetD8Async(memory, 3, SIZE, stream)
    driver.cuMemcpyDtoHAsync(target := bytearray(SIZE), memory, SIZE, stream)
    assert target == b"\3" * SIZE


@pytest.mark.parametrize("way", ["stream", "event", "context", "device", "polling", "other stream"])
def test_each_way_to_wait(way, memory, stream):
    pinned, done, other = driver.cuMemAllocHost(SIZE), event(), driver.cuStreamCreate(1)
    driver.cuMemsetD8Async(memory, 4, SIZE, stream)
    driver.cuMemcpyDtoHAsync(pinned, memory, SIZE, stream)
    driver.cuEventRecord(done, stream)
    driver.cuStreamWaitEvent(other, done, 0)
    {
        "stream": lambda: driver.cuStreamSynchronize(stream),
        "event": lambda: runtime.cudaEventSynchronize(done),
        "context": driver.cuCtxSynchronize,
        "device": runtime.cudaDeviceSynchronize,
        "polling": lambda: any(driver.cuEventQuery(done) for _ in range(10**7)),
        "other stream": lambda: runtime.cudaStreamSynchronize(other),
    }[way]()
    assert host(pinned) == b"\4" * SIZE


def test_the_legacy_stream_waits_for_a_blocking_one(memory):
    driver.cuMemsetD8Async(memory, 1, SIZE, driver.cuStreamCreate(0))
    assert read(memory) == b"\1" * SIZE


def test_a_blocking_stream_waits_for_the_legacy_one(memory):
    driver.cuMemsetD8Async(memory, 2, SIZE, 0)
    driver.cuMemcpyDtoHAsync(target := bytearray(SIZE), memory, SIZE, driver.cuStreamCreate(0))
    assert target == b"\2" * SIZE


def test_a_destroyed_stream_finishes_its_work(memory, stream):
    driver.cuMemsetD8Async(memory, 5, SIZE, stream)
    driver.cuStreamDestroy(stream)
    driver.cuCtxSynchronize()
    assert read(memory) == b"\5" * SIZE


def test_the_stream_of_a_thread(memory):
    driver.cuMemsetD8Async(memory, 6, SIZE, driver.CU_STREAM_PER_THREAD)
    assert read(memory) == b"\6" * SIZE


def test_an_idle_stream_and_a_new_event_are_ready(stream):
    assert driver.cuStreamQuery(stream) is driver.cuEventQuery(event()) is True


def test_a_stream_tells_of_itself(context, stream):
    assert (driver.cuStreamGetFlags(stream), driver.cuStreamGetCtx(stream)) == (1, context)
    assert driver.cuStreamGetId(stream) != driver.cuStreamGetId(0)
    assert driver.cuStreamIsCapturing(stream) == 0


def test_a_priority_is_kept_within_its_range():
    least, greatest = driver.cuCtxGetStreamPriorityRange()
    made = [driver.cuStreamCreateWithPriority(0, each) for each in (99, -1, -99)]
    assert list(map(driver.cuStreamGetPriority, made)) == [least, -1, greatest] == [0, -1, -5]


def test_the_time_between_two_events(memory, stream):
    driver.cuEventRecord(start := event(), stream)
    driver.cuMemsetD8Async(memory, 1, SIZE, stream)
    driver.cuEventRecord(end := event(), stream)
    driver.cuEventSynchronize(end)
    assert driver.cuEventElapsedTime(start, end) > 0 > driver.cuEventElapsedTime(end, start)


def test_a_wait_for_an_event_that_was_never_recorded(stream):
    driver.cuStreamWaitEvent(stream, event(), 0)
    assert driver.cuStreamSynchronize(stream) is None


@pytest.mark.parametrize("launch", [driver.cuLaunchHostFunc, runtime.cudaLaunchHostFunc])
def test_host_functions_run_in_the_stream_s_order(launch, memory, stream):
    pinned, seen = driver.cuMemAllocHost(1), []
    for value in (1, 2, 3):
        driver.cuMemsetD8Async(memory, value, 1, stream)
        driver.cuMemcpyDtoHAsync(pinned, memory, 1, stream)
        launch(stream, lambda data: seen.append((data, host(pinned, 1)[0])), -value)
    driver.cuStreamSynchronize(stream)
    assert seen == [(-1, 1), (-2, 2), (-3, 3)]


def test_a_host_function_runs_with_no_wait_for_its_stream(stream):
    driver.cuLaunchHostFunc(stream, threading.Event.set, called := threading.Event())
    assert called.wait(30)


def test_a_host_function_holds_its_stream_and_no_thread(stream):
    started, released = threading.Event(), threading.Event()
    driver.cuLaunchHostFunc(stream, lambda _: (started.set(), released.wait(30)), 0)
    assert [driver.cuStreamQuery(stream) for _ in range(3)] == [False] * 3
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(driver.cuStreamSynchronize, stream)
        assert started.wait(30) and not driver.cuStreamQuery(stream) and not waiting.done()
        released.set()
    assert driver.cuStreamQuery(stream)


def test_a_copy_of_a_box_through_the_runtime():
    source, extent = numpy.arange(24, dtype="u1"), runtime.make_cudaExtent(4, 3, 2)
    box = runtime.cudaMalloc3D(extent)
    on_host = runtime.make_cudaPitchedPtr(source.ctypes.data, 4, 4, 3)
    sides = {"srcPtr": on_host, "dstPtr": box, "kind": KIND.cudaMemcpyHostToDevice}
    runtime.cudaMemcpy3D(struct(runtime.cudaMemcpy3DParms, extent=extent, **sides))
    assert (box.pitch, read(box.ptr + 4 * box.pitch, 4)) == (512, bytes(range(16, 20)))


def test_a_callback_gets_its_stream_and_a_status(stream):
    seen = []
    driver.cuStreamAddCallback(stream, lambda *given: seen.append(given), "data", 0)
    driver.cuStreamSynchronize(stream)
    assert seen == [(stream, driver.CUresult.CUDA_SUCCESS, "data")]
