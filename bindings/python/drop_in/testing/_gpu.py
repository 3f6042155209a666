"""FakeGPU: what a test sets up, and what it asks afterwards."""

import contextlib
import copy
import difflib
import inspect
import itertools
import operator
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, SupportsIndex, SupportsInt

from ..trace import Call, Trace
from . import _handles, _numba
from ._device import Device
from ._errors import NotModelledError, Refusal
from ._libraries import Function
from ._machine import Machine, process
from ._model import MODELS
from ._stand_ins import Launch
from ._switch import switch
from ._work import lock


class FakeGPU:
    """Stands behind the driver, the runtime and NVML within a `with` block, in all threads.

    `devices` is their number, or a list of them. `settings` are those of each `Device`, such as
    `memory` and `compute_capability`. Kernels are not run: see `stand_in` and `record_only`.
    """

    def __init__(self, devices: int | Sequence[Device] = 1, **settings: Any) -> None:
        most = _handles.MOST_DEVICES
        if isinstance(devices, int) and 0 <= devices <= most:
            devices = [Device(**copy.deepcopy(settings)) for _ in range(devices)]
        elif settings and isinstance(devices, Sequence):
            raise TypeError(f"with a list of devices, give {min(settings)}= to each Device")
        if (
            not isinstance(devices, list | tuple)
            or len(devices) > most
            or any(not isinstance(each, Device) for each in devices)
        ):
            raise ValueError(f"devices: expected 0 to {most}, or a list of Device, got {devices!r}")
        self.devices = tuple(devices)
        self._machine = Machine(self.devices)
        self._handlers: dict[str, Callable[..., Any]] = {}
        self._failures: dict[str, list[tuple[Iterator[int], int | None, int, str]]] = {}
        self._never_failed: set[str] = set()
        self._trace = Trace()
        self._cleanup: contextlib.ExitStack | None = None

    def __enter__(self) -> "FakeGPU":
        if self._cleanup is not None:
            raise RuntimeError("a FakeGPU serves one `with` block: make a new one")
        with contextlib.ExitStack() as cleanup:
            switch.start(self._answer)
            cleanup.callback(switch.stop)
            cleanup.enter_context(_handles.valid())
            cleanup.callback(self._machine.stop)
            self._machine.start()
            cleanup.enter_context(_numba.driver_assumed())
            cleanup.enter_context(self._trace)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if self._cleanup is not None:
            self._cleanup.close()
        if self._never_failed and error is None:
            names = ", ".join(sorted(self._never_failed))
            warnings.warn(f"no call failed as it was told to: {names}", stacklevel=2)

    @property
    def calls(self) -> list[Call]:
        """The program's calls of all libraries so far, as a trace has them."""
        return [call for call in self._trace.calls if call.function != "load"]

    @property
    def launches(self) -> list[Launch]:
        """The kernels that were launched so far, whether or not their turn has come."""
        return list(self._machine.stand_ins.launches)

    def leaks(self) -> list[Call]:
        """The calls that created or allocated something which is still there. Loaded code aside."""
        gone = self._machine.ended_with_context | process.code.keys()
        return [call for handle, call in self._trace._resources() if handle not in gone]

    def fail(
        self, function: str, status: SupportsIndex, *, at: int | None = None, reason: str = ""
    ) -> None:
        """Has a C function return `status`: always, or only at its nth call from now on."""
        found = _function_named(function)
        if not found.has_status:
            raise ValueError(f"{function} returns no status. Use {found.example()}")
        code = found.check_failure(status)
        if at is not None and operator.index(at) < 1:
            raise ValueError(f"at: the next call is number 1, got {at}")
        self._failures.setdefault(found.name, []).append((itertools.count(1), at, code, reason))
        self._never_failed.add(found.name)

    def on(self, function: str, handler: Callable[..., Any]) -> None:
        """Has `handler` answer a C function of any library.

        It gets the inputs in C's order, and returns the outputs: None, the only one, or a tuple.
        It raises a `Refusal` to fail, and returns NotImplemented for the usual answer.
        """
        found = _function_named(function)
        _require_function(handler)
        self._handlers[found.name] = handler

    def restore(self, function: str) -> None:
        """Undoes `fail` and `on`."""
        name = _function_named(function).name
        self._handlers.pop(name, None)
        self._failures.pop(name, None)
        self._never_failed.discard(name)

    def stand_in(
        self, kernel: str, function: Callable[..., object], *, signature: str | None = None
    ) -> None:
        """Runs `function(grid, block, *arguments)` in place of the kernels that match a pattern.

        A pointer arrives as a memoryview to the end of its allocation. A prebuilt extern "C"
        kernel needs its `signature`, such as "float a, const float* x".
        """
        _require_function(function)
        self._machine.stand_ins.add(kernel, function, signature)

    def record_only(self, kernel: str = "*", *, signature: str | None = None) -> None:
        """Lets the kernels that match a pattern be launched, and do nothing. See `launches`."""
        self._machine.stand_ins.add(kernel, None, signature)

    def view(self, address: SupportsInt, size: int | None = None) -> memoryview:
        """The bytes of an allocation as they are now. It does not wait for any stream."""
        with lock:
            rest = self._machine.memory.rest_of(int(address))
        if rest is None or not 0 <= (size or 0) <= len(rest):
            raise ValueError(f"no allocation has {size or 'any'} bytes at {int(address):#x}")
        return rest[:size]

    def new_handle(self) -> int:
        """For a handler that creates something. It will never reach a real library."""
        return _handles.new()

    def _answer(self, function: Function, arguments: int, result: int, is_own: bool) -> bool:
        try:
            if switch.errors and not is_own:
                raise switch.errors.pop(0)
            outputs = self._outputs(function, arguments, is_own)
            if outputs is NotImplemented:
                return False
            function.finish(arguments, result, outputs)
        except Refusal as refusal:
            function.refuse(result, refusal.status)
            self._machine.note_failure(function.library, refusal)
        except Exception as error:
            function.library.log(f"{type(error).__name__}: {error}")
            raise
        return True

    def _outputs(self, function: Function, arguments: int, is_own: bool) -> Any:
        model, handler = MODELS.get(function.name), self._handlers.get(function.name)
        # What the bindings ask of their own accord is not the program's, so no test counts it.
        failures = () if is_own else self._failures.get(function.name, ())
        for status, reason in [each[2:] for each in failures if each[1] in (next(each[0]), None)]:
            self._never_failed.discard(function.name)
            raise Refusal(status, reason)
        if handler is not None and not (is_own and model):
            try:
                outputs = handler(*function.inputs(arguments))
            except Refusal as refusal:
                function.check_failure(refusal.status)
                raise
            if outputs is not NotImplemented:
                return outputs
        if not function.needs_gpu:
            return NotImplemented
        if model is not None:
            with self._machine.serving(function.library, is_own):
                outputs = model(self._machine, *function.inputs(arguments))
            if outputs is not NotImplemented:
                return outputs
        if is_own:
            raise Refusal(function.library.sentinel)
        what = f"{function.name}{tuple(function.inputs(arguments))}" if model else function.name
        raise NotModelledError(
            f"FakeGPU has no model of {what}. Supply one with {function.example()}"
        )


def _require_function(given: Any) -> None:
    if not callable(given) or inspect.iscoroutinefunction(given):
        raise TypeError(f"expected a function that is not async, got {given!r}")


def _function_named(name: str) -> Function:
    """By its name in C, or in a module that writes it as NVML's does: `device_get_name`."""
    if not isinstance(name, str):
        raise TypeError(f"expected the name of a function, got {name!r}")
    known: dict[str, Function] = {}
    for library in switch.libraries():
        if name in library.by_name:
            return library.by_name[name]
        known |= library.by_name
    short = name.replace("_", "")
    fitting = [n for n, f in known.items() if n.lower().replace("_", "") == f.library.name + short]
    if len(fitting) > 1:
        raise ValueError(f"several libraries have {name!r}. Name it as {' or '.join(fitting)}")
    if fitting:
        return known[fitting[0]]
    close = difflib.get_close_matches(name, known, 1)
    advice = f"Did you mean {close[0]}?" if close else "Import its package first."
    raise ValueError(f"no library has the C function {name!r}. {advice}")
