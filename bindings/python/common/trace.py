"""Shows each call of a library: from Python, from Cython and from prebuilt wheels.

    with Trace() as trace:
        ...
    for call in trace.calls:
        print(call)

The environment variable CUDA_BINDINGS_TRACE does the same for a whole program.
"""

import atexit
import contextlib
import json
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from ._internal import _hooks

if TYPE_CHECKING:
    from ._internal._thunks import _Thunks as Thunks

__all__ = ["Call", "Named", "Trace"]


class Named(int):
    """The value of an enumerator, or the handle of a kernel, with its name."""

    name: str

    def __new__(cls, value: int, name: str = "") -> "Named":
        self = super().__new__(cls, value)
        self.name = name
        return self

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True, repr=False)
class Call:
    """One call of a C function. As text, it is the line that a trace writes.

    `arguments` and `results` go by the names of the C parameters. A struct is a dict of the
    fields that are not zero, and a long list ends in `...`. `status` is what the function returned.
    `start` is on the clock of `time.perf_counter()`, and it and `duration` are in seconds.
    """

    library: str
    function: str
    arguments: dict[str, Any]
    status: Any
    results: dict[str, Any]
    failed: bool
    reason: str
    file: str
    line: int
    thread: int
    start: float
    duration: float
    _text: str = field(compare=False)

    def __repr__(self) -> str:
        return self._text


class Trace:
    """Records the calls of all threads within a `with` block.

    `only` keeps to the functions that match one of these patterns, such as "cuMem*".
    `failures` keeps to the calls that fail.
    `sync` waits after each launch, so that a fault on the device is blamed on its own kernel.
    `file` gets a line for each call at once. It is a path to append to, or an open file.
    """

    _keeps_calls = True

    def __init__(
        self,
        *,
        only: str | Iterable[str] = (),
        failures: bool = False,
        sync: bool = False,
        file: "str | os.PathLike[str] | IO[Any] | None" = None,
    ) -> None:
        self._only = only.replace(",", " ").split() if isinstance(only, str) else list(only)
        if not all(isinstance(each, str) for each in self._only):
            raise TypeError(f'only: expected patterns such as "cuMem*", got {only!r}')
        self._failures, self._sync, self._file = failures, sync, file
        self._descriptor = -1
        self._traces: dict[Thunks, object] = {}
        self._calls: list[Call] = []
        self._cleanup: contextlib.ExitStack | None = None

    def __enter__(self) -> "Trace":
        if self._cleanup is not None:
            raise RuntimeError("a Trace serves one `with` block: make a new one")
        with contextlib.ExitStack() as cleanup:
            file = self._file
            if isinstance(file, str | os.PathLike):
                file = cleanup.enter_context(Path(file).open("ab"))
            if file is not None:
                self._descriptor = _descriptor_of(file)
            cleanup.callback(self._stop)
            _hooks.add(self)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        if self._cleanup is not None:
            self._cleanup.close()

    def _join(self, thunks: "Thunks") -> None:
        # Starting may import a loader, which then asks again.
        claim = object()
        if self._traces.setdefault(thunks, claim) is claim:
            options = self._only, self._failures, self._sync, self._keeps_calls, self._descriptor
            self._traces[thunks] = thunks.start(*options)

    def _started(self) -> "list[tuple[Thunks, object]]":
        return [each for each in self._traces.copy().items() if type(each[1]) is not object]

    def _stop(self) -> None:
        _hooks.remove(self)
        for thunks, trace in self._started():
            thunks.stop(trace)

    @property
    def calls(self) -> list[Call]:
        """Those so far, in the order in which they began."""
        for thunks, trace in self._started():
            self._calls += [Call(*each) for each in thunks.take_calls(trace, Named)]
        self._calls.sort(key=lambda call: call.start)
        return list(self._calls)

    def _resources(self) -> list[tuple[int, Call]]:
        found = (each for thunks, own in self._started() for each in thunks.resources(own, Named))
        return sorted(
            ((handle, Call(*call)) for handle, call in found), key=lambda each: each[1].start
        )

    def leaks(self) -> list[Call]:
        """The calls that created or allocated something which no call has destroyed since."""
        return [call for _, call in self._resources()]

    def save_timeline(self, path: "str | os.PathLike[str]") -> None:
        """Writes the calls in the JSON format that Perfetto and chrome://tracing open."""
        events = [
            {
                "name": call.function,
                "cat": call.library,
                "ph": "X",
                "ts": call.start * 1e6,
                "dur": call.duration * 1e6,
                "pid": os.getpid(),
                "tid": call.thread,
                "args": {"call": str(call), "file": call.file, "line": call.line},
            }
            for call in self.calls
        ]
        Path(path).write_text(json.dumps({"traceEvents": events}), encoding="ascii")


def _descriptor_of(file: "IO[Any]") -> int:
    try:
        descriptor = file.fileno()
    except (AttributeError, OSError):
        message = f"file: expected a path or a file of the system, got {type(file).__name__}"
        raise TypeError(f"{message}. For text, take str() of each of the trace's calls") from None
    if not file.writable():
        raise ValueError("file: it is not open for writing")
    file.flush()
    return descriptor


class _TraceOfProgram(Trace):
    """The one that CUDA_BINDINGS_TRACE asks for. It never ends."""

    _keeps_calls = False

    def __init__(self, setting: str) -> None:
        words = set(setting.lower().replace(",", " ").split())
        if unknown := words - {"1", "true", "yes", "on", "failures", "sync", "leaks"}:
            raise ValueError(
                f"CUDA_BINDINGS_TRACE has {min(unknown)!r}. Set it to 1, or to any of failures, "
                "sync and leaks with commas between. Function names go into "
                "CUDA_BINDINGS_TRACE_ONLY, and a path into CUDA_BINDINGS_TRACE_FILE."
            )
        only = os.environ.get("CUDA_BINDINGS_TRACE_ONLY", "")
        path = os.environ.get("CUDA_BINDINGS_TRACE_FILE", "").replace("{pid}", str(os.getpid()))
        super().__init__(
            only=[""] if words - {"sync"} == {"leaks"} else only,
            failures="failures" in words,
            sync="sync" in words,
            file=path or sys.__stderr__,
        )
        if "leaks" in words:
            atexit.register(self._report_leaks, os.getpid())

    def _report_leaks(self, process: int) -> None:
        for call in self.leaks() if os.getpid() == process else ():  # A fork has its parent's.
            os.write(self._descriptor, f"never destroyed: {call}\n".encode())
