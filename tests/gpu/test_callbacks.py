"""Python callables that a real driver calls from its own threads."""

import ctypes
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from cuda.bindings import driver, runtime

from gpu import device
from gpu.device import COUNT, arguments, check, in_a_process, is_released, kernel, launch, read

pytestmark = pytest.mark.gpu
both_libraries = pytest.mark.parametrize(
    "enqueue", [driver.cuLaunchHostFunc, runtime.cudaLaunchHostFunc], ids=["driver", "runtime"]
)


def recorder():
    """A list, a callable that appends to it, and a weak reference to the callable."""
    calls = []

    def record(data):
        calls.append(data)

    return calls, record, weakref.ref(record)


@both_libraries
def test_a_callable_runs_once_on_another_thread_and_is_released(stream, enqueue):
    calls, record, reference = recorder()
    check(enqueue(stream, record, "data"))
    check(enqueue(stream, lambda _: calls.append(threading.get_ident()), None))
    del record
    check(driver.cuStreamSynchronize(stream))
    data, thread = calls
    assert data == "data"
    assert thread != threading.get_ident()
    assert is_released(reference)


@both_libraries
def test_a_c_function_gets_its_address(stream, enqueue):
    calls = []
    function = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(calls.append)
    check(enqueue(stream, ctypes.cast(function, ctypes.c_void_p).value, 0x1234))
    check(driver.cuStreamSynchronize(stream))
    assert calls == [0x1234]


@pytest.mark.parametrize("add", [driver.cuStreamAddCallback, runtime.cudaStreamAddCallback])
def test_a_stream_callback_gets_the_stream_and_the_status(stream, add):
    calls = []
    check(add(stream, lambda on, status, data: calls.append((int(on), status, data)), "data", 0))
    check(driver.cuStreamSynchronize(stream))
    assert calls == [(int(stream), 0, "data")]


@both_libraries
def test_an_exception_is_reported_and_the_stream_goes_on(stream, values, enqueue, monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", lambda event: reported.append(event.exc_type))
    add = kernel("add")
    check(enqueue(stream, lambda _: 1 / 0, None))
    launch(add, arguments(values, 1), stream)
    assert read(values) == [1] * COUNT
    assert reported == [ZeroDivisionError]


@both_libraries
def test_a_captured_callable_lives_as_long_as_its_graphs(stream, enqueue):
    calls, record, reference = recorder()
    check(driver.cuStreamBeginCapture(stream, 0))
    check(enqueue(stream, record, "again"))
    graph = check(driver.cuStreamEndCapture(stream))
    del record
    executable = check(driver.cuGraphInstantiate(graph, 0))
    check(driver.cuGraphDestroy(graph))
    assert not is_released(reference, patience=0.2)

    for _ in range(5):
        check(driver.cuGraphLaunch(executable, stream))
    check(driver.cuStreamSynchronize(stream))
    assert calls == ["again"] * 5
    check(driver.cuGraphExecDestroy(executable))
    assert is_released(reference)


def test_a_user_object_is_destroyed_with_its_last_reference(context):
    calls, record, reference = recorder()
    flags = driver.CUuserObject_flags.CU_USER_OBJECT_NO_DESTRUCTOR_SYNC
    holder = check(driver.cuUserObjectCreate("resource", record, 1, flags))
    del record
    check(driver.cuUserObjectRelease(holder, 1))
    assert is_released(reference)
    assert calls == ["resource"]


def test_the_occupancy_calculator_asks_a_callable(context):
    def shared_bytes(threads):
        return 0 if threads <= 128 else 1 << 30

    _, threads = check(driver.cuOccupancyMaxPotentialBlockSize(kernel("add"), shared_bytes, 0, 0))
    assert 0 < threads <= 128


def launch_and_synchronise(enqueue, rounds):
    device.make_current()
    stream, values, calls = check(driver.cuStreamCreate(1)), device.zeros(), []
    for index in range(rounds):
        launch(kernel("add"), arguments(values, 1), stream)
        check(enqueue(stream, calls.append, index))
        if index % 3 == 0:
            check(driver.cuStreamSynchronize(stream))
        if index % 100 == 0:  # Freeing waits for the callbacks of every thread.
            check(driver.cuMemFree(check(driver.cuMemAlloc(1 << 20))))
    return read(values) == [rounds] * COUNT and calls == list(range(rounds))


def stress(threads=8, rounds=1000):
    device.make_current()
    kernel("add")
    enqueuers = [driver.cuLaunchHostFunc, runtime.cudaLaunchHostFunc] * (threads // 2)
    with ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(launch_and_synchronise, enqueuers, [rounds] * threads))


def test_eight_threads_launch_and_synchronise(context):
    assert in_a_process("from gpu.test_callbacks import stress; print(stress())") == "8\n"


def test_the_interpreter_exits_with_callbacks_pending(context):
    code = """
        import time
        from cuda.bindings import driver
        from gpu.device import check, make_current

        make_current()
        for _ in range(500):
            check(driver.cuLaunchHostFunc(None, time.sleep, 0.002))
        print("leaving")
    """
    assert in_a_process(code) == "leaving\n"


@pytest.mark.parametrize(
    "waiter",
    [
        "cuMemFree(memory)",
        "cuCtxSynchronize()",
        "cuModuleUnload(module)",
        "cuModuleLoadData(ptx)",
        "cuMemcpyDtoH(bytearray(4), memory, 4)",
    ],
)
def test_what_keeps_the_gil_takes_no_lock_that_waits_for_a_callback(context, waiter):
    if device.architecture() < 90:
        pytest.skip("tensor maps need compute capability 9.0")
    printed = device.in_a_process(f"""
        import threading, time
        from cuda.bindings.checked.driver import *
        from gpu import device

        device.make_current()
        ptx = device.compile_ptx(device.KERNELS)
        memory, other, module = cuMemAlloc(4096), cuMemAlloc(4096), cuModuleLoadData(ptx)
        release = threading.Event()
        cuLaunchHostFunc(0, lambda _: release.wait(), None)
        thread = threading.Thread(target=lambda: (device.make_current(), {waiter}))
        thread.start()
        time.sleep(0.3)
        cuCtxGetCurrent(), cuDriverGetVersion(), cuGetErrorName(1)
        cuTensorMapEncodeTiled(0, int(other), [64], [], [16], [1], 0, 0, 0, 0)
        cuTensorMapEncodeIm2col(0, int(other), [16] * 3, [16, 256], [0], [0], 16, 4,
                                [1] * 3, 0, 0, 0, 0)
        release.set()
        thread.join()
        print("done")
    """)
    assert printed == "done\n"
