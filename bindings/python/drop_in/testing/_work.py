"""Streams and events. Work is done only when something waits for it, and then in order."""

import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from ._errors import Refusal

_numbers = itertools.count(1 << 40)  # Above the driver's own IDs.

# It guards all of the fake's state, and tells that some work is done.
lock = threading.Condition()


def new_id() -> int:
    return next(_numbers)


@contextlib.contextmanager
def unlocked() -> Iterator[None]:
    """For the program's own code, which may wait for another thread that calls CUDA."""
    lock.release()
    try:
        yield
    finally:
        lock.acquire()


@dataclass(eq=False)
class Work:
    context: "Context"
    after: "list[Work]"
    run: Callable[[], object] | None
    is_callback: bool = False
    number: int = field(default_factory=new_id)
    thread: int | None = None  # The one that has begun it.
    done_at: float | None = None
    was_polled: bool = False

    def perform(self) -> None:
        self.thread = threading.get_ident()
        try:
            if self.run is not None and self.context.fault is None:
                self.run()
        except Refusal as fault:
            self.context.fault = fault.status, fault.reason
        finally:
            self.run, self.after, self.done_at = None, [], time.perf_counter()
            self.context.pending.discard(self)
            lock.notify_all()


def finish(wanted: Iterable[Work | None], *, may_block: bool = True) -> None:
    due: set[Work] = set()
    stack = [each for each in wanted if each is not None]
    while stack:
        if (work := stack.pop()).done_at is None and work not in due:
            due.add(work)
            stack += work.after
    for work in sorted(due, key=lambda each: each.number):
        if work.done_at is None and not may_block and (work.is_callback or work.thread):
            return
        if work.thread is None:
            work.perform()
        while work.done_at is None and work.thread != threading.get_ident():
            lock.wait()


@dataclass(eq=False)
class Context:
    handle: int
    ordinal: int
    flags: int = 0
    is_alive: bool = True
    id: int = field(default_factory=new_id)
    fault: tuple[int, str] | None = None
    pending: set[Work] = field(default_factory=set)
    limits: dict[int, int] = field(default_factory=dict)
    peers: set[int] = field(default_factory=set)
    # The newest work of the legacy stream, and of each stream that is ordered with it.
    blocking: "dict[Stream, Work]" = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.legacy = Stream(self)

    def check(self) -> None:
        if self.fault is not None:
            raise Refusal(*self.fault)

    def synchronize(self) -> None:
        finish(list(self.pending))
        self.check()


@dataclass(eq=False)
class Stream:
    context: Context
    is_blocking: bool = True
    priority: int = 0
    id: int = field(default_factory=new_id)
    last: Work | None = None
    callback: Work | None = None  # The newest, while a timer is to run it.

    def add(self, run: Callable[[], object] | None = None, after: Work | None = None) -> Work:
        context, earlier = self.context, [self.last, after]
        if self is context.legacy:
            earlier += context.blocking.values()
            context.blocking = {}
        elif self.is_blocking:
            earlier.append(context.legacy.last)
        self.last = Work(context, [each for each in earlier if each is not None], run)
        context.pending.add(self.last)
        if self.is_blocking:
            context.blocking[self] = self.last
        return self.last

    def synchronize(self) -> None:
        finish([self.add()])
        self.context.check()


@dataclass(eq=False)
class Event:
    context: Context
    is_timed: bool
    work: Work | None = None
