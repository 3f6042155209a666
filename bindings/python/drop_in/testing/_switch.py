"""Sends the calls of every generated package to the fake that is in use, and then back."""

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from .._internal import _hooks
from .._internal._loading import process
from ._libraries import Function, Library

if TYPE_CHECKING:
    from .._internal._thunks import _Thunks as Thunks

# It gets a function, the addresses of its arguments and result, and whether the bindings called.
Answer = Callable[[Function, int, int, bool], bool]


@functools.cache
def _library(thunks: "Thunks", name: str) -> Library:
    return Library(thunks, name)


class _Switch:
    def __init__(self) -> None:
        self._answer: Answer | None = None
        # What was raised where the program could not catch it. Its next call raises that.
        self.errors: list[BaseException] = []
        # Threads call these with no reference of their own, so they are never dropped.
        self._routes: dict[Thunks, Callable[[str, int, int, int, bool], bool]] = {}

    def _route(
        self, thunks: "Thunks", library: str, index: int, arguments: int, result: int, is_own: bool
    ) -> bool:
        answer, function = self._answer, _library(thunks, library).functions[index]
        return answer is not None and answer(function, arguments, result, is_own)

    def _join(self, thunks: "Thunks") -> None:
        route = self._routes.setdefault(thunks, functools.partial(self._route, thunks))
        thunks.fake(route, self.errors)

    def start(self, answer: Answer) -> None:
        if self._answer is not None:
            raise RuntimeError("another FakeGPU is in use, and a process has one at a time")
        self._answer = answer
        _hooks.add(self)

    def stop(self) -> None:
        _hooks.remove(self)
        for thunks in self._routes:
            thunks.fake(None, self.errors)
        self._answer = None
        errors, self.errors = self.errors, []
        if errors:
            raise errors[0]

    def mark_stale(self, first: int, end: int) -> None:
        for thunks in process["thunks"].values():
            thunks.stale(first, end)

    def libraries(self) -> Iterator[Library]:
        _hooks.connect()
        for thunks in list(process["thunks"].values()):
            yield from (_library(thunks, name) for name in thunks.libraries())


switch = _Switch()
