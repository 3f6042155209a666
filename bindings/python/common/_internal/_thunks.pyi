from collections.abc import Callable, Sequence
from typing import Any, Protocol

_Namer = Callable[[int, str], int]
_Rows = list[tuple[Any, ...]]

class _Thunks(Protocol):
    """This module's functions. Each generated package has a module of its own."""

    def __hash__(self) -> int: ...
    def libraries(self) -> list[str]: ...
    def attach(self, library: str, loader: object, /) -> None: ...
    def start(
        self, only: Sequence[str], failures: bool, sync: bool, keeps_calls: bool, descriptor: int, /
    ) -> object:
        """Begins a trace. With a descriptor of -1 it writes no lines."""
    def stop(self, trace: object, /) -> None: ...
    def take_calls(self, trace: object, name_number: _Namer, /) -> _Rows:
        """The fields of each call since the last time."""
    def resources(self, trace: object, name_number: _Namer, /) -> list[tuple[int, tuple[Any, ...]]]:
        """Each handle that was made and not destroyed, with the fields of its call."""
    def fake(
        self,
        answer: Callable[[str, int, int, int, bool], bool] | None,
        errors: list[BaseException],
        /,
    ) -> None:
        """Has `answer` asked before the libraries. `errors` gets what no caller can catch."""
    def stale(self, first: int, end: int, /) -> None:
        """Keeps these handles from every library, in place of a range with the same start."""
    def describe(self, library: str, /) -> tuple[_Rows, _Rows, _Rows, int, int, list[int]]:
        """Types, members, functions, the status type, the sentinel and the successes."""
    def log(self, line: str, /) -> None:
        """Gives the reason for the failure of this thread's call."""
    def demangle(self, symbol: str, /) -> str: ...
