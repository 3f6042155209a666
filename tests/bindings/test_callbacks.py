"""Callbacks: what they receive, and that each lives exactly as long as CUDA may call it."""

import ctypes
import sys
import weakref

import pytest
from cuda.bindings import driver


class Recorder:
    def __init__(self, received):
        self.received = received

    def __call__(self, *arguments):
        self.received.append(arguments)


def hand_over(register):
    """Registers a callable that only the bindings hold: what it got, and a weak reference to it."""
    recorder = Recorder([])
    register(recorder)
    return recorder.received, weakref.ref(recorder)


def test_a_stream_callback_lives_until_it_has_run(fake_driver):
    received, alive = hand_over(lambda f: driver.cuStreamAddCallback(5, f, {"any": "object"}, 0))
    (call,) = fake_driver.calls
    assert alive()
    fake_driver.call_from_thread(call["callback"], 5, 700, call["userData"])
    assert received == [(driver.CUstream(5), driver.CUresult(700), {"any": "object"})]
    assert not alive()


def test_a_refused_callback_is_dropped(fake_driver):
    fake_driver.on("cuLaunchHostFunc", returns=400)
    _, alive = hand_over(lambda f: driver.cuLaunchHostFunc(0, f, None))
    assert not alive()


def test_a_captured_callback_lives_as_long_as_the_graph(fake_driver):
    fake_driver.on("cuStreamGetCaptureInfo", captureStatus_out=1, graph_out=0x30)
    fake_driver.on("cuUserObjectCreate", object_out=0x50)
    received, alive = hand_over(lambda f: driver.cuLaunchHostFunc(5, f, "data"))
    _, holder, retain, launch = fake_driver.calls
    assert (retain["graph"], retain["object"]) == (0x30, 0x50)
    for _ in range(3):
        fake_driver.call_from_thread(launch["fn"], launch["userData"])
    assert received == [("data",)] * 3 and alive()
    fake_driver.call_from_thread(holder["destroy"], holder["ptr"])
    assert not alive()


def test_a_registered_callback_lives_until_it_is_unregistered(fake_driver):
    fake_driver.on("cuLogsRegisterCallback", callback_out=0x60)
    received, alive = hand_over(lambda f: driver.cuLogsRegisterCallback(f, "data"))
    (call,) = fake_driver.calls

    def log():
        text = fake_driver.allocate(b"a message")
        fake_driver.call_from_thread(call["callbackFunc"], call["userData"], 1, text, 5)

    fake_driver.on("cuLogsUnregisterCallback", returns=1)
    driver.cuLogsUnregisterCallback(0x60)
    log()
    fake_driver.on("cuLogsUnregisterCallback")
    driver.cuLogsUnregisterCallback(0x60)
    log()
    assert received == [("data", driver.CUlogLevel(1), b"a mes", 5)]
    assert not alive()


def test_a_callback_within_the_call_returns_a_value(fake_driver):
    def ask(call):
        size_for = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_int)(
            call["blockSizeToDynamicSMemSize"]
        )
        call["blockSize"].write(size_for(32))

    fake_driver.on("cuOccupancyMaxPotentialBlockSize", ask)
    assert driver.cuOccupancyMaxPotentialBlockSize(0, lambda block: block * 4, 0, 0) == (0, 0, 128)


@pytest.mark.parametrize("form", ["int", "view"])
def test_a_c_function_gets_its_own_user_data(fake_driver, form):
    received = []
    function = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(received.append)
    view = driver.CUhostFn(_ptr=ctypes.addressof(function))
    driver.cuLaunchHostFunc(0, int(view) if form == "int" else view, 1234)
    call = fake_driver.calls[-1]
    fake_driver.call_from_thread(call["fn"], call["userData"])
    assert received == [1234]


def test_an_exception_goes_to_the_unraisable_hook(fake_driver, monkeypatch):
    caught = []
    monkeypatch.setattr(sys, "unraisablehook", lambda event: caught.append(event.exc_type))
    driver.cuLaunchHostFunc(0, lambda number: 1 / number, 0)
    call = fake_driver.calls[-1]
    fake_driver.call_from_thread(call["fn"], call["userData"])
    assert caught == [ZeroDivisionError]


def test_a_host_node_takes_a_callable_and_any_data(fake_driver):
    seen = []

    def note(call):
        seen.extend([call["nodeParams"][0].fn, call["nodeParams"][0].userData])

    def add_node(callback):
        node = driver.CUDA_HOST_NODE_PARAMS(fn=callback, userData=["data"])
        assert (node.fn, node.userData) == (callback, ["data"])
        driver.cuGraphAddHostNode(1, [], 0, node)

    fake_driver.on("cuGraphAddHostNode", note)
    received, _ = hand_over(add_node)
    for _ in range(2):
        fake_driver.call_from_thread(*seen)
    assert received == [(["data"],)] * 2


def test_a_host_node_that_was_never_passed_drops_its_callable():
    _, alive = hand_over(lambda callback: driver.CUDA_HOST_NODE_PARAMS(fn=callback))
    assert not alive()


def test_a_host_node_s_buffer_stays_what_was_given():
    data = bytearray(b"abcdefgh")
    assert driver.CUDA_HOST_NODE_PARAMS(userData=data, fn=print).userData is data
    node = driver.CUDA_HOST_NODE_PARAMS(userData=memoryview(data)[4:], fn=print)
    assert node.userData == b"efgh"
    node.fn = 1234
    assert ctypes.string_at(node.userData, 4) == b"efgh"
