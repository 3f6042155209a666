"""What happens in place of a kernel, and the kernel's arguments as Python values."""

import fnmatch
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .._internal import _signature
from .._internal._signature import _BFLOAT, _BOOL, _COMPLEX, _FLOAT, _INT, _UINT, Parsed
from ._errors import ILLEGAL_ADDRESS, NotModelledError, Refusal, require
from ._memory import Memory
from ._work import Context, unlocked

Dimensions = tuple[int, int, int]

# By DLPack's code and the bits of a lane.
_FORMATS = {
    **{(_INT, 8 * struct.calcsize(each)): each for each in "bhiq"},
    **{(_UINT, 8 * struct.calcsize(each)): each for each in "BHIQ"},
    (_FLOAT, 32): "f",
    (_FLOAT, 64): "d",
    (_COMPLEX, 64): "f",
    (_COMPLEX, 128): "d",
    (_BOOL, 8): "?",
}


@dataclass(frozen=True)
class Launch:
    """A pointer among `arguments` is an int, and a value of unknown type is its bytes."""

    kernel: str
    grid: Dimensions
    block: Dimensions
    shared: int
    stream: int
    arguments: tuple[Any, ...]


def _value(data: bytes, parameter: Parsed) -> Any:
    if parameter[0] in (_signature._UNKNOWN, _signature._STRUCT):
        return data
    if parameter[0] == _signature._POINTER:
        return int.from_bytes(data, "little")
    code, bits, _, _ = parameter[4]
    if code == _BFLOAT:
        lanes = [
            struct.unpack("f", b"\0\0" + each)[0] for (each,) in struct.iter_unpack("2s", data)
        ]
    else:
        lanes = [each for (each,) in struct.iter_unpack(_FORMATS.get((code, bits), "e"), data)]
    return complex(*lanes) if code == _COMPLEX else lanes[0] if len(lanes) == 1 else tuple(lanes)


def _fits(parameters: Sequence[Parsed] | None, values: Sequence[bytes]) -> bool:
    if parameters is None or len(parameters) != len(values):
        return False
    sizes = (8 if p[0] == _signature._POINTER else p[4][1] * p[4][2] // 8 for p in parameters)
    return all(size in (0, len(value)) for size, value in zip(sizes, values, strict=True))


class StandIns:
    def __init__(self, memory: Memory) -> None:
        self.launches: list[Launch] = []
        self._memory = memory
        self._rules: list[tuple[str, Callable[..., object] | None, list[Parsed] | None]] = []

    def add(self, pattern: str, run: Callable[..., object] | None, signature: str | None) -> None:
        if not isinstance(pattern, str):
            raise TypeError(f"expected a kernel's name or a pattern, got {type(pattern).__name__}")
        parameters = None if signature is None else _signature.parse(signature)
        self._rules.insert(0, (pattern, run, parameters))

    def launch(
        self, untyped: Launch, symbol: str, known: list[Parsed] | None, context: Context
    ) -> Callable[[], object] | None:
        """Records it, and gives the work for its stream. `untyped` has each argument's bytes."""
        name, values = untyped.kernel, untyped.arguments
        template = name.partition("<")[0]
        names = (symbol, name, template, template.rpartition("::")[2])
        for pattern, run, given in self._rules:  # noqa: B007
            if any(each == pattern or fnmatch.fnmatchcase(each, pattern) for each in names):
                break
        else:
            raise NotModelledError(
                f"FakeGPU runs no kernels. Give this one a Python stand-in with gpu.stand_in("
                f"{name!r}, function), or let it do nothing with gpu.record_only({name!r})"
            )
        sizes = [len(each) for each in values]
        if given is not None and not _fits(given, values):
            raise ValueError(
                f"the signature does not fit {name}, whose parameters have {sizes} bytes"
            )
        parameters = next((each for each in (given, known) if _fits(each, values)), None)
        if parameters is None and values and run is not None:
            raise NotModelledError(
                f"the types of {name} are not known from its code. Add them, as in "
                f'gpu.stand_in({name!r}, function, signature="float a, const float* x")'
            )
        arguments = tuple(map(_value, values, parameters) if parameters else values)
        self.launches.append(replace(untyped, arguments=arguments))
        if run is None:
            return None
        later = [
            self._argument(*each, context) for each in zip(arguments, parameters or [], strict=True)
        ]

        def work() -> None:
            given = [each() for each in later]
            with unlocked():
                run(untyped.grid, untyped.block, *given)

        return work

    def _argument(self, value: Any, parameter: Parsed, context: Context) -> Callable[[], Any]:
        """Memory is looked up at the launch, and must still be there when the kernel runs."""
        kind, _, _, is_const, (code, bits, _, _) = parameter
        if kind != _signature._POINTER or value == 0:
            return lambda: None if kind == _signature._POINTER else value
        allocation, rest = self._memory.find(value), self._memory.rest_of(value)

        def buffer() -> memoryview:
            if rest is None:
                reason = f"A kernel was given {value:#x}, which is in no allocation."
                raise Refusal(ILLEGAL_ADDRESS, reason)
            if allocation is not None:
                allocation.check()
                is_private = (allocation.place, allocation.origin) == ("device", "plain")
                is_near = not is_private or allocation.ordinal in {context.ordinal, *context.peers}
                reason = f"A kernel got memory of device {allocation.ordinal}, which is no peer."
                require(is_near, reason, ILLEGAL_ADDRESS)
            format: Any = _FORMATS.get((code, bits), "H" if bits == 16 else "B")
            view: memoryview = rest[: len(rest) - len(rest) % struct.calcsize(format)].cast(format)
            return view.toreadonly() if is_const else view

        return buffer
