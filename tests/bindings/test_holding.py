"""Memory that the GPU uses after a call lives as long as that, and no longer."""

import ctypes
import itertools
import sys
import weakref

import numpy
import pytest
from cuda.bindings import checked, driver, runtime

from fakes.build import build_driver, environment
from support import run_python
from tma.producers import Exchanged, Versioned

NOT_READY, GRAPH, NODE, EXECUTABLE = 600, 0x30, 0x40, 0x50


class Gpu:
    """Streams that pass their events only when told, and graphs that count their user objects."""

    def __init__(self, fake):
        self.fake, self.waiting, self.objects, self.context_id = fake, {}, {}, 1
        handles = itertools.count(0x100)

        def create_object(call):
            call["object_out"][0] = handle = next(handles)
            self.objects[handle] = call["destroy"], call["ptr"]

        fake.on("cuStreamGetId", lambda call: call["streamId"].write(int(call["hStream"])))
        fake.on("cuCtxGetId", lambda call: call["ctxId"].write(self.context_id))
        fake.on("cuEventCreate", lambda call: call["phEvent"].write(next(handles)))
        fake.on("cuEventRecord", lambda c: self.waiting.update({c["hEvent"]: c["hStream"]}))
        fake.on("cuEventQuery", lambda call: NOT_READY * (call["hEvent"] in self.waiting))
        fake.on("cuStreamSynchronize", lambda call: self.run(call["hStream"]))
        fake.on("cuUserObjectCreate", create_object)
        fake.on("cuGraphReleaseUserObject", lambda call: self.destroy(call["object"]))
        fake.on("cuGraphDestroy", lambda _: self.destroy(*self.objects))
        for name in ("Memcpy", "Host"):
            fake.on(f"cuGraphAdd{name}Node", phGraphNode=NODE)

    def run(self, stream):
        self.waiting = {event: on for event, on in self.waiting.items() if on != stream}

    def destroy(self, *handles):
        for handle in handles:
            self.fake.call_from_thread(*self.objects.pop(handle))


@pytest.fixture
def gpu(fake_driver):
    gpu = Gpu(fake_driver)
    yield gpu
    gpu.context_id += 1  # So that no later test meets its events.
    driver.cuMemcpyHtoDAsync(0x1000, bytes(8), 8, 5)
    gpu.context_id += 1
    driver.cuCtxSynchronize()


def lend(use, make=lambda: numpy.zeros(8, "u1")):
    """Gives `use` a temporary. The result tells whether that is still alive."""
    temporary = make()
    use(temporary)
    alive = weakref.ref(temporary)
    return lambda: alive() is not None


def copy_from(source=0, target=0):
    return driver.CUDA_MEMCPY3D(srcHost=source, dstHost=target)


UPLOADS = [
    lambda array: driver.cuMemcpyHtoDAsync(0x1000, array, 8, 5),
    lambda array: driver.cuMemcpyDtoHAsync(memoryview(array), 0x1000, 8, 5),
    lambda array: driver.cuMemcpy3DAsync(copy_from(array), 5),
    lambda array: driver.cuMemBatchDecompressAsync(
        driver.CUmemDecompressParams(src=array), 1, 0, 5
    ),
    lambda array: checked.driver.cuMemcpyAsync(0x1000, array, 8, 5),
]


@pytest.mark.parametrize("upload", UPLOADS)
def test_a_buffer_lives_until_its_stream_has_passed(gpu, upload):
    alive = lend(upload)
    driver.cuStreamSynchronize(6)
    assert alive()
    driver.cuStreamSynchronize(5)
    assert not alive()


def test_a_raw_address_costs_no_call(gpu):
    driver.cuMemcpyHtoDAsync(0x1000, 0x2000, 8, 5)
    driver.cuGraphAddMemcpyNode(GRAPH, None, 0, copy_from(0x2000), 0)
    assert [call.name for call in gpu.fake.calls] == ["cuMemcpyHtoDAsync", "cuGraphAddMemcpyNode"]


def test_a_failed_call_holds_nothing(gpu):
    gpu.fake.on("cuMemcpyHtoDAsync", returns=1)
    assert not lend(UPLOADS[0])()


@pytest.mark.parametrize("upload", UPLOADS)
def test_a_held_bytearray_can_be_resized(gpu, upload):
    data = bytearray(8)
    upload(data)
    gpu.run(5)
    data.clear()
    assert data == b""


@pytest.mark.parametrize("streams", [[5] * 200, range(5, 205)])
def test_an_endless_loop_holds_little(gpu, streams):
    held = []
    for stream in streams:
        held.append(lend(lambda array, on=stream: driver.cuMemcpyHtoDAsync(0x1000, array, 8, on)))
        gpu.run(stream)
    assert sum(alive() for alive in held) <= 24
    made, destroyed = (len(gpu.fake.calls_to(f"cuEvent{each}")) for each in ("Create", "Destroy"))
    assert made - destroyed <= 24


def test_events_are_asked_about_only_where_that_spoils_no_capture(gpu):
    lend(UPLOADS[0])
    gpu.fake.calls.clear()
    driver.cuStreamSynchronize(5)
    names = [call.name for call in gpu.fake.calls if call.name != "cuCtxGetId"]
    assert names[1] == names[-1] == "cuThreadExchangeStreamCaptureMode" and "cuEventQuery" in names


@pytest.mark.parametrize("release", ["synchronise", "later calls", "destroy the graph"])
def test_what_is_let_go_may_free_its_memory_during_a_capture(gpu, release):
    modes, modes_at_death = [0], []

    def exchange(call):
        modes.append(call["mode"][0])
        call["mode"][0] = modes[-2]

    def upload(array):
        weakref.finalize(array, lambda: modes_at_death.append(modes[-1]))
        if release == "destroy the graph":
            return driver.cuGraphAddMemcpyNode(GRAPH, None, 0, copy_from(array), 0)
        return UPLOADS[0](array)

    gpu.fake.on("cuThreadExchangeStreamCaptureMode", exchange)
    lend(upload)
    if release == "synchronise":
        driver.cuStreamSynchronize(5)
    elif release == "later calls":
        for _ in range(40):
            gpu.run(5)
            lend(UPLOADS[0])
    else:
        driver.cuGraphDestroy(GRAPH)
    assert modes_at_death == [driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED]
    assert modes[-1] == 0


def test_the_events_of_a_context_that_was_reset_are_left_alone(gpu):
    alive = lend(UPLOADS[0])
    gpu.context_id += 1
    driver.cuDevicePrimaryCtxReset(0)
    assert not alive() and gpu.fake.calls_to("cuEventQuery") == []


def test_a_tensor_is_held_only_off_its_own_stream(gpu, monkeypatch):
    def fill(stream, cls):
        return lend(lambda x: checked.driver.cuMemsetD8Async(x, 0, 8, stream), lambda: cls((2,)))

    monkeypatch.setattr(Exchanged, "current_stream", 5)
    own, other, silent = fill(5, Exchanged), fill(6, Exchanged), fill(5, Versioned)
    assert (own(), other(), silent()) == (False, True, True)


def test_a_captured_buffer_lives_as_long_as_the_graph(gpu):
    gpu.fake.on("cuStreamIsCapturing", captureStatus=1)
    gpu.fake.on("cuStreamGetCaptureInfo", captureStatus_out=1, graph_out=GRAPH)
    alive = lend(UPLOADS[0])
    driver.cuCtxSynchronize()
    assert alive() and gpu.fake.calls_to("cuEventRecord") == []
    driver.cuGraphDestroy(GRAPH)
    assert not alive()
    gpu.fake.on("cuStreamIsCapturing")


def test_a_node_holds_what_it_was_last_given_for_each_pointer(gpu):
    def add(array):
        driver.cuGraphAddMemcpyNode(GRAPH, None, 0, copy_from(array), 0)

    def set_target(array):
        driver.cuGraphMemcpyNodeSetParams(NODE, copy_from(target=array))

    held = lend(add), lend(set_target), lend(set_target)
    driver.cuCtxSynchronize()
    assert [alive() for alive in held] == [True, False, True]
    driver.cuGraphDestroy(GRAPH)
    assert not any(alive() for alive in held)


def test_a_host_node_s_callable_goes_with_its_graph(gpu):
    def add(function):
        driver.cuGraphAddHostNode(GRAPH, None, 0, driver.CUDA_HOST_NODE_PARAMS(fn=function))

    alive = lend(add, lambda: lambda _: None)
    assert alive()
    driver.cuGraphDestroy(GRAPH)
    assert not alive()


def test_an_executable_holds_a_replaced_buffer_until_its_launch_has_passed(gpu):
    def set_source(array):
        driver.cuGraphExecMemcpyNodeSetParams(EXECUTABLE, NODE, copy_from(array), 0)

    first = lend(set_source)
    driver.cuGraphLaunch(EXECUTABLE, 5)
    second = lend(set_source)
    assert first()
    driver.cuStreamSynchronize(5)
    assert (first(), second()) == (False, True)
    driver.cuGraphExecDestroy(EXECUTABLE)
    assert not second()


def test_registered_memory_lives_until_it_is_unregistered(gpu):
    alive = lend(lambda array: driver.cuMemHostRegister(array, 8, 0))
    assert alive()
    driver.cuMemHostUnregister(int(gpu.fake.calls[0]["p"]))
    assert not alive()


@pytest.mark.parametrize("is_first", [False, True])
def test_another_library_s_registration_releases_nothing(gpu, fake_cufile, is_first):
    from cuda.bindings import cufile

    def register(array):
        steps = [
            lambda: driver.cuMemHostRegister(array, 8, 0),
            lambda: cufile.buf_register(array.ctypes.data, 8, 0),
        ]
        for step in reversed(steps) if is_first else steps:
            step()

    alive = lend(register)
    address = int(gpu.fake.calls_to("cuMemHostRegister")[0]["p"])
    cufile.buf_deregister(address)
    assert alive()
    driver.cuMemHostUnregister(address)
    assert not alive()


def test_a_destroyed_node_holds_nothing(gpu):
    alive = lend(lambda array: driver.cuGraphAddMemcpyNode(GRAPH, None, 0, copy_from(array), 0))
    driver.cuGraphDestroyNode(NODE)
    assert not alive()


@pytest.mark.skipif(sys.version_info < (3, 12), reason="__buffer__ came with Python 3.12")
def test_a_buffer_that_python_code_exports_is_held(gpu):
    class Wrapper:
        def __buffer__(self, flags):
            return memoryview(vars(self).setdefault("data", bytearray(8)))

    assert lend(UPLOADS[0], Wrapper)()


def test_a_tensor_map_holds_its_tensor(gpu):
    def encode(tensor):
        kept.append(checked.driver.cuTensorMapEncodeTiled(0, tensor, [2], [], [2], [1], 0, 0, 0, 0))

    kept = []
    alive = lend(encode, lambda: Exchanged((2,)))
    assert alive()
    kept.clear()
    assert not alive()


def test_a_pitched_pointer_holds_its_buffer():
    kept = []
    alive = lend(lambda array: kept.append(runtime.make_cudaPitchedPtr(array, 8, 8, 1)))
    assert alive()
    kept.clear()
    assert not alive()


def test_threads_and_a_forked_child_share_what_is_held(toolkit):
    code = """
        import os, weakref, numpy
        from concurrent.futures import ThreadPoolExecutor
        from cuda.bindings import driver
        from fakes import Fake

        def upload(stream):
            held = []
            for index in range(300):
                array = numpy.zeros(8, "u1")
                held.append(weakref.ref(array))
                driver.cuMemcpyHtoDAsync(0x1000, array, 8, stream + index % 7)
                if index % 50 == 0:
                    driver.cuStreamSynchronize(stream)
            return held

        with Fake("libcuda.so.1") as fake:
            fake.on("cuEventCreate", phEvent=0x70)
            fake.on("cuStreamGetId", lambda call: call["streamId"].write(int(call["hStream"])))
            with ThreadPoolExecutor(6) as pool:
                held = [each for part in pool.map(upload, range(5, 11)) for each in part]
            if (child := os.fork()) == 0:
                own = upload(5)
                driver.cuCtxSynchronize()
                os._exit(any(each() is not None for each in own))
            driver.cuCtxSynchronize()
            print(os.waitpid(child, 0)[1], sum(each() is not None for each in held))
            upload(5)  # Some are still held at exit.
    """
    assert run_python(code, env=environment(build_driver(toolkit))) == "0 0\n"


def test_the_buffer_of_a_c_callback_lives_until_that_has_run(gpu):
    seen = []
    function = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(seen.append)
    address = ctypes.cast(function, ctypes.c_void_p).value
    alive = lend(lambda array: driver.cuUserObjectCreate(array, address, 1, 1))
    assert alive()
    gpu.destroy(*gpu.objects)
    assert len(seen) == 1 and not alive()
