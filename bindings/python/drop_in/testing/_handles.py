"""The fake's handles and device addresses, which lie above all real ones and are never reused.

Clients keep some of them for the life of the process. Those *last*: they mean the same in every
FakeGPU. The others go stale with theirs, and the thunks keep both kinds from the real libraries.
"""

import contextlib
import enum
import itertools
import threading
from collections.abc import Iterator

from ._switch import switch

MOST_DEVICES = 128
FIRST = 1 << 51
_FIRST_BRIEF = 1 << 52
_STEP = 512

_lasting = itertools.count(FIRST + (1 << 32), _STEP)
_lock = threading.RLock()
_next_brief = _FIRST_BRIEF


class Fixed(enum.IntEnum):
    """What each device has one of."""

    PRIMARY_CONTEXT = 0
    DEVICE_POOL = 1
    HOST_POOL = 2
    MANAGED_POOL = 3
    NVML_DEVICE = 4

    def of(self, ordinal: int) -> int:
        return FIRST + (self * MOST_DEVICES + ordinal) * _STEP


def new_lasting() -> int:
    return next(_lasting)


def new(size: int = 0, alignment: int = _STEP) -> int:
    """The start of a range. A gap follows it, so an overrun never meets another."""
    global _next_brief
    with _lock:
        start = -(-_next_brief // alignment) * alignment
        _next_brief = start + size + _STEP
    return start


@contextlib.contextmanager
def valid() -> Iterator[None]:
    switch.mark_stale(FIRST, FIRST)
    switch.mark_stale(_FIRST_BRIEF, new())
    try:
        yield
    finally:
        switch.mark_stale(FIRST, _FIRST_BRIEF)
        switch.mark_stale(_FIRST_BRIEF, new())
