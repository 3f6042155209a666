"""Allocations and their bytes. Only the host's memory has addresses that the host can read."""

import bisect
import collections
import ctypes
from dataclasses import dataclass, field
from typing import Literal

from .._internal._system import discard_pages, sparse_pages
from . import _handles
from ._errors import ILLEGAL_ADDRESS, INVALID_VALUE, OUT_OF_MEMORY, Refusal, require
from ._work import Context, new_id

Place = Literal["device", "managed", "pinned"]

_MOST_ON_HOST = 1 << 40


def host_bytes(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_char * size).from_address(address)).cast("B")


@dataclass(eq=False)
class Pages:
    """They cost only what is touched. Their device has them back when nothing uses them."""

    data: memoryview
    ordinal: int | None
    users: int = 1


@dataclass(eq=False)
class Allocation:
    address: int
    data: memoryview
    place: Place
    ordinal: int
    # It is freed only by the counterpart of the function that made it.
    origin: Literal["plain", "host", "registered", "pool", "mapped", "variable"]
    pages: Pages | None = None
    context: Context | None = None
    pool: int = 0
    physical: int = 0
    flags: int = 0
    access: dict[int, int] | None = None  # By device, for a mapping.
    is_released: bool = False  # It is so once the stream has come to its freeing.
    id: int = field(default_factory=new_id)

    def check(self) -> None:
        reason = f"The memory at {self.address:#x} was freed before the work that uses it ran."
        require(not self.is_released, reason, ILLEGAL_ADDRESS)


@dataclass
class Span:
    """Bytes in a row: of pageable memory, of an allocation, or of adjacent mappings."""

    pieces: list[memoryview]
    allocations: list[Allocation]

    @property
    def place(self) -> Place | None:
        return self.allocations[0].place if self.allocations else None

    def part(self, start: int, size: int) -> list[memoryview]:
        for each in self.allocations:
            each.check()
        found = []
        for piece in self.pieces:
            if start < len(piece) and start + size > 0:
                found.append(piece[max(start, 0) : start + size])
            start -= len(piece)
        return found

    def write(self, start: int, data: bytes | memoryview) -> None:
        for piece in self.part(start, len(data)):
            piece[:], data = data[: len(piece)], data[len(piece) :]


class Memory:
    def __init__(self) -> None:
        self.used: collections.Counter[int | None] = collections.Counter()
        self.allocations: dict[int, Allocation] = {}
        self.reservations: dict[int, int] = {}
        self._starts: list[int] = []
        self._freed_on_host: list[tuple[int, int]] = []  # Each start and end, in order.

    def take_pages(self, size: int, ordinal: int | None, free: int = _MOST_ON_HOST) -> Pages:
        require(size <= free, f"{size} bytes were asked for, and {free} are free.", OUT_OF_MEMORY)
        try:
            pages = Pages(sparse_pages(size), ordinal)
        except OSError as error:
            raise MemoryError(f"FakeGPU cannot map {size} bytes of this machine: {error}") from None
        self.used[ordinal] += size
        return pages

    def drop_pages(self, pages: Pages) -> None:
        pages.users -= 1
        if pages.users == 0:
            self.used[pages.ordinal] -= len(pages.data)

    def add(self, allocation: Allocation) -> Allocation:
        self.allocations[allocation.address] = allocation
        bisect.insort(self._starts, allocation.address)
        return allocation

    def remove(self, allocation: Allocation) -> None:
        if self.allocations.pop(allocation.address, None) is None:
            return
        del self._starts[bisect.bisect_left(self._starts, allocation.address)]
        if allocation.pages is not None:
            self.drop_pages(allocation.pages)
            if (start := allocation.address) < _handles.FIRST:
                bisect.insort(self._freed_on_host, (start, start + len(allocation.data)))

    def release(self, allocation: Allocation) -> None:
        self.remove(allocation)
        allocation.is_released = True
        if allocation.pages and allocation.address < _handles.FIRST:
            discard_pages(allocation.data)

    def _is_pageable(self, address: int) -> bool:
        at = bisect.bisect_left(self._freed_on_host, (address + 1,))
        was_freed = at and address < self._freed_on_host[at - 1][1]
        return 0 < address < _handles.FIRST and not was_freed and self.find(address) is None

    def find(self, address: int) -> Allocation | None:
        at = bisect.bisect_right(self._starts, address)
        found = self.allocations[self._starts[at - 1]] if at else None
        return found if found and address < found.address + len(found.data) else None

    def holder(self, address: int) -> Allocation:
        if (found := self.find(address)) is None:
            raise Refusal(INVALID_VALUE, f"The address {address:#x} is in no allocation.")
        return found

    def start(self, address: int, *origins: str) -> Allocation:
        found = self.allocations.get(address)
        if found is None or found.origin not in origins:
            raise Refusal(INVALID_VALUE, f"No allocation of that kind starts at {address:#x}.")
        return found

    def rest_of(self, address: int) -> memoryview | None:
        """It is empty for the address just after an allocation."""
        found = self.find(address) or self.find(address - 1)
        return found.data[address - found.address :] if found else None

    def span(self, address: int, size: int, may_be_pageable: bool, is_written: bool) -> Span:
        if may_be_pageable and self._is_pageable(address):
            return Span([host_bytes(address, size)], [])
        span, left, each = Span([], []), size, self.holder(address)
        while True:
            needed = 3 if is_written else 1
            has_access = each.access is None or any(n >= needed for n in each.access.values())
            require(has_access, f"The mapping at {each.address:#x} was not given that access.")
            piece = each.data[address - each.address :][:left]
            span.pieces.append(piece)
            span.allocations.append(each)
            address, left = address + len(piece), left - len(piece)
            if left == 0:
                return span
            following = self.allocations.get(address)
            if following is None or not each.origin == following.origin == "mapped":
                reason = f"{size} bytes end {left} beyond the allocation at {each.address:#x}."
                raise Refusal(INVALID_VALUE, reason)
            each = following
