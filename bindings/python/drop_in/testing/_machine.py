"""The state that the driver, the runtime and NVML share."""

import collections
import contextlib
import ctypes
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .._internal._loading import per_thread_default_stream
from ..driver import CUresult
from . import _handles
from ._device import Device, attribute_of
from ._errors import INVALID_CONTEXT, INVALID_DEVICE, INVALID_HANDLE, NOT_READY, Refusal, require
from ._libraries import Library
from ._memory import Allocation, Memory, Pages, Place
from ._stand_ins import StandIns
from ._switch import switch
from ._work import Context, Stream, lock

_Thing = TypeVar("_Thing")
_LEGACY_STREAM, _STREAM_OF_THREAD = 1, 2


@dataclass
class _Process:
    """What clients do once and then rely on, so that it holds for every later FakeGPU."""

    is_initialised: bool = False
    nvml_users: int = 0
    retains: collections.Counter[int] = field(default_factory=collections.Counter)
    retained_by_runtime: set[int] = field(default_factory=set)
    code: dict[int, object] = field(default_factory=dict)
    # The host's memory stays mapped, since arrays may view it and programs may use it too late.
    host_pages: list[Pages] = field(default_factory=list)


process = _Process()


class _Thread(threading.local):
    library: Library
    is_own = False
    is_in_callback = False
    capture_mode = 0
    last_error = 0

    def __init__(self) -> None:
        self.contexts: list[Context] = []
        self.streams: dict[int, Stream] = {}


class Machine:
    def __init__(self, devices: Sequence[Device]) -> None:
        self.devices = devices
        self.has_stopped = False
        self.thread = _Thread()
        self.memory = Memory()
        self.stand_ins = StandIns(self.memory)
        self.things: dict[int, Any] = {}
        self.ended_with_context: set[int] = set()
        self.variables: dict[tuple[object, int, str], Allocation] = {}
        self.chosen_pools: dict[int, int] = {}

    def start(self) -> None:
        for ordinal in range(len(self.devices)):
            handle = _handles.Fixed.PRIMARY_CONTEXT.of(ordinal)
            self.things[handle] = Context(handle, ordinal, is_alive=process.retains[ordinal] > 0)

    def stop(self) -> None:
        """Work that nothing has waited for is dropped."""
        with lock:
            self.has_stopped = True
            for each in self.memory.allocations.values():
                if each.pages is not None and each.address < _handles.FIRST:
                    switch.mark_stale(each.address, each.address + len(each.data))

    @contextlib.contextmanager
    def serving(self, library: Library, is_own: bool) -> Iterator[None]:
        thread = self.thread
        outer = getattr(thread, "library", library), thread.is_own
        thread.library, thread.is_own = library, is_own
        try:
            with lock:
                yield
        finally:
            thread.library, thread.is_own = outer

    def note_failure(self, library: Library, refusal: Refusal) -> None:
        library.log(refusal.reason)
        if library.name == "runtime" and refusal.status != NOT_READY:
            self.thread.last_error = refusal.status

    @property
    def is_runtime(self) -> bool:
        return self.thread.library.name == "runtime"

    def initialise(self) -> None:
        require(self.devices, "", CUresult.CUDA_ERROR_NO_DEVICE)
        process.is_initialised = True

    def require_initialised(self) -> None:
        if self.is_runtime:
            self.initialise()
        is_ready = process.is_initialised and self.devices
        require(is_ready, "Nothing has called cuInit.", CUresult.CUDA_ERROR_NOT_INITIALIZED)

    def device(self, ordinal: int) -> Device:
        self.require_initialised()
        reason = f"There is no device {ordinal}, among {len(self.devices)}."
        require(0 <= ordinal < len(self.devices), reason, INVALID_DEVICE)
        return self.devices[ordinal]

    def limit(self, ordinal: int, attribute: str) -> int:
        return attribute_of(self.devices[ordinal], ordinal, attribute) or 0

    def free_memory(self, ordinal: int) -> int:
        device = self.devices[ordinal]
        return max(device.memory - self.memory.used[ordinal] - sum(device.processes.values()), 0)

    def add(self, thing: object) -> int:
        handle = _handles.new()
        self.things[handle] = thing
        return handle

    def find(self, handle: int, kind: type[_Thing], status: int = INVALID_HANDLE) -> _Thing:
        self.require_initialised()
        found = self.things.get(handle) or process.code.get(handle)
        if not isinstance(found, kind):
            raise Refusal(
                status, f"There is no {kind.__name__.lower()} with the handle {handle:#x}."
            )
        return found

    def primary(self, ordinal: int) -> Context:
        self.device(ordinal)
        return self.find(_handles.Fixed.PRIMARY_CONTEXT.of(ordinal), Context)

    def enter_primary(self, ordinal: int) -> None:
        """As the runtime does, which retains it once."""
        context = self.primary(ordinal)
        process.retains[ordinal] += ordinal not in process.retained_by_runtime
        process.retained_by_runtime.add(ordinal)
        context.is_alive = True
        self.thread.contexts[-1:] = [context]

    def living_context(self, handle: int = 0) -> Context:
        """The current one, unless another is given."""
        self.require_initialised()
        current = self.thread.contexts
        if self.is_runtime and not current:
            self.enter_primary(0)
        elif self.is_runtime and current[-1] is self.primary(current[-1].ordinal):
            self.enter_primary(current[-1].ordinal)
        require(handle or current, "This thread has no current context.", INVALID_CONTEXT)
        context = self.find(handle, Context, INVALID_CONTEXT) if handle else current[-1]
        require(
            context.is_alive, "The context was destroyed.", CUresult.CUDA_ERROR_CONTEXT_IS_DESTROYED
        )
        return context

    def context(self, handle: int = 0) -> Context:
        """The same, if it is fit for work."""
        context = self.living_context(handle)
        self._require_fit(context)
        return context

    def _require_fit(self, context: Context) -> None:
        reason = "A host callback may not call CUDA."
        require(not self.thread.is_in_callback, reason, CUresult.CUDA_ERROR_NOT_PERMITTED)
        context.check()

    def stream(self, handle: int) -> Stream:
        if handle > _STREAM_OF_THREAD:
            stream = self.find(handle, Stream)
            self._require_fit(stream.context)
            return stream
        context = self.context()
        if handle == _LEGACY_STREAM or (handle == 0 and not per_thread_default_stream()):
            return context.legacy
        return self.thread.streams.setdefault(context.id, Stream(context))

    def end(self, context: Context) -> None:
        """Destroys all that was made in it. A primary context can be used again later."""
        with contextlib.suppress(Refusal):
            context.synchronize()
        for handle, thing in list(self.things.items()):
            if getattr(thing, "context", None) is context:
                self.ended_with_context.add(handle)
                del self.things[handle]
        for each in list(self.memory.allocations.values()):
            if each.context is context:
                self.ended_with_context.add(each.address)
                self.memory.release(each)
        fresh = Context(context.handle, context.ordinal, context.flags, is_alive=False)
        vars(context).update(vars(fresh), legacy=Stream(context))

    def take_pages(self, size: int, place: Place, ordinal: int) -> Pages:
        if place == "device":
            return self.memory.take_pages(size, ordinal, self.free_memory(ordinal))
        return self.memory.take_pages(size, None)

    def allocate(self, size: int, place: Place, ordinal: int, **details: Any) -> Allocation:
        pages = self.take_pages(size, place, ordinal)
        if place == "device":
            address = _handles.new(size)
        else:
            address = ctypes.addressof(ctypes.c_char.from_buffer(pages.data))
            process.host_pages.append(pages)
        return self.memory.add(
            Allocation(address, pages.data, place, ordinal, pages=pages, **details)
        )
