"""Streams and events. Work is done only when something waits for it, and then in order."""

import itertools
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ._errors import Refusal

_numbers = itertools.count(1 << 40)  # Above the driver's own IDs.


def new_id() -> int:
    return next(_numbers)


@dataclass(eq=False)
class Work:
    context: "Context"
    after: "list[Work]"
    run: Callable[[], object] | None
    number: int = field(default_factory=new_id)
    done_at: float | None = None
    was_polled: bool = False


def finish(wanted: Iterable[Work | None]) -> None:
    due: set[Work] = set()
    stack = [each for each in wanted if each is not None]
    while stack:
        if (work := stack.pop()).done_at is None and work not in due:
            due.add(work)
            stack += work.after
    for work in sorted(due, key=lambda each: each.number):
        if work.done_at is not None:
            continue
        run, work.run, work.after, work.done_at = work.run, None, [], time.perf_counter()
        work.context.pending.discard(work)
        try:
            if run is not None and work.context.fault is None:
                run()
        except Refusal as fault:
            work.context.fault = fault.status, fault.reason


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
