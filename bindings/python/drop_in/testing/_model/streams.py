"""Streams, events and host callbacks."""

import ctypes
import threading
from collections.abc import Callable

from .._c_values import Pointer
from .._errors import INVALID_HANDLE, NOT_READY, require
from .._machine import Machine
from .._switch import switch
from .._work import Event, Stream, Work, finish, lock, unlocked
from .contexts import HIGHEST_PRIORITY, LOWEST_PRIORITY
from .registry import models

_PATIENCE = 0.1  # Seconds.
_NON_BLOCKING = 1
_UNTIMED, _INTERPROCESS = 2, 4
_HostFunction = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_Callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)


def _poll(machine: Machine, work: Work | None) -> None:
    """A program that asks a second time is waiting, and so the work gets done."""
    if work is None:
        return
    if not machine.thread.is_own:
        finish([work] if work.was_polled else [], may_block=False)
        work.was_polled = True
    work.context.check()
    require(work.done_at is not None, "", NOT_READY)


@models("cuStreamCreate cuStreamCreateWithPriority")
@models("cudaStreamCreate cudaStreamCreateWithFlags cudaStreamCreateWithPriority")
def create(machine: Machine, flags: int = 0, priority: int = 0) -> int:
    context = machine.context()
    require(flags <= _NON_BLOCKING, f"{flags:#x} are no flags of a stream.")
    priority = max(min(priority, LOWEST_PRIORITY), HIGHEST_PRIORITY)
    return machine.add(Stream(context, flags != _NON_BLOCKING, priority))


@models("cuStreamDestroy cudaStreamDestroy")
def destroy(machine: Machine, handle: int) -> None:
    machine.find(handle, Stream)
    del machine.things[handle]


@models("cuStreamSynchronize cudaStreamSynchronize")
def synchronize(machine: Machine, handle: int) -> None:
    machine.stream(handle).synchronize()


@models("cuStreamQuery cudaStreamQuery")
def query(machine: Machine, handle: int) -> None:
    _poll(machine, machine.stream(handle).last)


@models("cuStreamGetFlags cudaStreamGetFlags")
def flags(machine: Machine, handle: int) -> int:
    return 0 if machine.stream(handle).is_blocking else _NON_BLOCKING


@models("cuStreamGetPriority cudaStreamGetPriority")
def priority(machine: Machine, handle: int) -> int:
    return machine.stream(handle).priority


@models("cuStreamGetId cudaStreamGetId")
def id_of(machine: Machine, handle: int) -> int:
    return machine.stream(handle).id


@models("cuStreamGetCtx")
def context_of(machine: Machine, handle: int) -> int:
    return machine.stream(handle).context.handle


@models("cuStreamGetCtx_v2")
def contexts_of(machine: Machine, handle: int) -> tuple[int, int]:
    return context_of(machine, handle), 0


@models("cuStreamGetDevice cudaStreamGetDevice")
def device_of(machine: Machine, handle: int) -> int:
    return machine.stream(handle).context.ordinal


@models("cuStreamIsCapturing cudaStreamIsCapturing")
def is_capturing(machine: Machine, handle: int) -> bool:
    """Nothing here begins a capture."""
    machine.stream(handle)
    return False


@models("cuStreamGetCaptureInfo cudaStreamGetCaptureInfo")
def capture_info(machine: Machine, handle: int, *_: Pointer) -> tuple[int, ...]:
    return is_capturing(machine, handle), 0, 0, 0


@models("cuThreadExchangeStreamCaptureMode cudaThreadExchangeStreamCaptureMode")
def exchange_capture_mode(machine: Machine, mode: Pointer) -> None:
    mode[0], machine.thread.capture_mode = machine.thread.capture_mode, mode[0]


@models("cuStreamWaitEvent cudaStreamWaitEvent")
def wait_for(machine: Machine, stream: int, event: int, flags: int) -> None:
    require(flags <= 1, f"{flags:#x} are no flags of a wait.")
    machine.stream(stream).add(after=machine.find(event, Event).work)


@models("cuEventCreate cudaEventCreate cudaEventCreateWithFlags")
def create_event(machine: Machine, flags: int = 0) -> int:
    context = machine.context()
    require(flags < 8, f"{flags:#x} are no flags of an event.")
    require(flags & _UNTIMED or not flags & _INTERPROCESS, "An event to share cannot be timed.")
    return machine.add(Event(context, not flags & _UNTIMED))


@models("cuEventDestroy cudaEventDestroy")
def destroy_event(machine: Machine, handle: int) -> None:
    machine.find(handle, Event)
    del machine.things[handle]


@models("cuEventRecord cuEventRecordWithFlags cudaEventRecord cudaEventRecordWithFlags")
def record(machine: Machine, handle: int, stream: int, _: int = 0) -> None:
    event, queue = machine.find(handle, Event), machine.stream(stream)
    reason = "The event and the stream are of different contexts."
    require(event.context is queue.context, reason, INVALID_HANDLE)
    event.work = queue.add()


@models("cuEventQuery cudaEventQuery")
def query_event(machine: Machine, handle: int) -> None:
    _poll(machine, machine.find(handle, Event).work)


@models("cuEventSynchronize cudaEventSynchronize")
def synchronize_event(machine: Machine, handle: int) -> None:
    event = machine.find(handle, Event)
    finish([event.work])
    event.context.check()


@models("cuEventElapsedTime cuEventElapsedTime_v2 cudaEventElapsedTime cudaEventElapsedTime_v2")
def elapsed(machine: Machine, *handles: int) -> float:
    """It is the time that this machine took for the work between them."""
    events = [machine.find(each, Event) for each in handles]
    works = [each.work for each in events if each.is_timed and each.work]
    require(len(works) == 2, "Both events must be recorded, and timed.", INVALID_HANDLE)
    times = [each.done_at for each in works if each.done_at is not None]
    require(len(times) == 2, "Nothing has waited for both events.", NOT_READY)
    return 1000 * (times[1] - times[0])


def _finish_callbacks(machine: Machine, stream: Stream) -> None:
    """A program may wait for nothing but its callback, as with asyncio."""
    with lock:
        newest, stream.callback = stream.callback, None
        while newest is not None and newest.done_at is None and not machine.has_stopped:
            try:
                finish([newest])
            except BaseException as error:
                switch.errors.append(error)


def _call_back(machine: Machine, stream: int, function: int, call: Callable[[], object]) -> None:
    def run() -> None:
        machine.thread.is_in_callback = True
        try:
            with unlocked():
                call()
        finally:
            machine.thread.is_in_callback = False

    queue = machine.stream(stream)
    require(function, "The function is null.")
    is_first, queue.callback = queue.callback is None, queue.add(run)
    queue.callback.is_callback = True
    if is_first:
        timer = threading.Timer(_PATIENCE, _finish_callbacks, [machine, queue])
        timer.daemon = True
        timer.start()


@models("cuLaunchHostFunc cuLaunchHostFunc_v2 cudaLaunchHostFunc cudaLaunchHostFunc_v2")
def host_function(machine: Machine, stream: int, function: int, data: int, _: int = 0) -> None:
    _call_back(machine, stream, function, lambda: _HostFunction(function)(data))


@models("cuStreamAddCallback cudaStreamAddCallback")
def callback(machine: Machine, stream: int, function: int, data: int, flags: int) -> None:
    require(flags == 0, "The flags must be 0.")
    _call_back(machine, stream, function, lambda: _Callback(function)(stream, 0, data))
