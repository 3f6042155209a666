"""A library's functions as handlers see them: inputs are arguments, and outputs are returned."""

import ctypes
import enum
import functools
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

from ._c_values import Kind, Member, Pointer, Type, Types, encoded, load, store
from ._errors import NotModelledError, Refusal

if TYPE_CHECKING:
    from .._internal._thunks import _Thunks as Thunks


class Library:
    def __init__(self, thunks: "Thunks", name: str) -> None:
        types, members, functions, status, self.sentinel, self.successes = thunks.describe(name)
        self.name, self.thunks, self.types = name, thunks, Types(types, members)
        self.functions = [Function(self, *each) for each in functions]
        self.by_name = {each.name: each for each in reversed(self.functions)}
        codes = self.types.members(self.types[status].first, self.types[status].length)
        self.statuses = {each.value: each.name for each in reversed(codes)}

    def is_status(self, value: object) -> bool:
        """Whether it is a member of a module's enum of these, whose name may lack the prefix."""
        return isinstance(value, enum.IntEnum) and self.statuses.get(value, "").endswith(value.name)

    def log(self, reason: str) -> None:
        if reason and self.name in ("driver", "runtime"):
            self.thunks.log(reason.replace("\0", " ").encode(errors="replace").decode())


class Function:
    def __init__(
        self,
        library: Library,
        name: str,
        result: int,
        first: int,
        count: int,
        has_status: bool,
        thunk: int,
        needs_gpu: bool,
    ) -> None:
        self.needs_gpu = needs_gpu
        self.library, self.name, self.has_status, self.thunk = library, name, has_status, thunk
        self._types, self._result, self._members = library.types, result, (first, count)

    @functools.cached_property
    def _parameters(self) -> list[Member]:
        return self._types.members(*self._members)

    @functools.cached_property
    def _outputs(self) -> list[int]:
        return [at for at, each in enumerate(self._parameters) if each.is_written > each.is_read]

    @functools.cached_property
    def _inputs(self) -> list[int]:
        """The room for a list or a text is no concern of the handler's."""
        outputs = [self._parameters[at] for at in self._outputs]
        rooms = [each.counter for each in outputs if self._types[each.type].kind != Kind.CHOICE]
        return [at for at in range(len(self._parameters)) if at not in self._outputs + rooms]

    @functools.cached_property
    def _has_value(self) -> bool:
        return not self.has_status and self._types[self._result].size != 0

    def _output_names(self) -> list[str]:
        return ["result"] * self._has_value + [self._parameters[at].name for at in self._outputs]

    def example(self) -> str:
        """How a test gives this function a handler."""
        inputs = ", ".join(self._parameters[at].name for at in self._inputs)
        names = self._output_names()
        outputs = f"({', '.join(names)})" if len(names) > 1 else "".join(names) or "None"
        return f'gpu.on("{self.name}", lambda{" " * bool(inputs)}{inputs}: {outputs})'

    def _values(self, arguments: int) -> list[Any]:
        types = [self._types[each.type] for each in self._parameters]
        return [self._types.read(each, load(arguments + 8 * at)) for at, each in enumerate(types)]

    def _length(self, parameter: Member, values: list[Any]) -> int | None:
        if parameter.counter < 0:
            return parameter.value or None
        count = values[parameter.counter]
        count = (count[0] if count else 0) if isinstance(count, Pointer) else count
        return max(int(count) + parameter.value, 0)

    def _target(self, parameter: Member, values: list[Any]) -> tuple[Type, int | None]:
        type = self._types[parameter.type]
        if type.kind != Kind.CHOICE:
            return self._types[type.target], self._length(parameter, values)
        key = values[parameter.counter]
        for each in self._types.members(type.first, type.length):
            if each.value == key:
                return self._types[each.type], None
        raise NotModelledError(f"{self.name}: the type of '{parameter.name}' is unknown for {key}")

    def _input(self, at: int, values: list[Any]) -> Any:
        parameter, value = self._parameters[at], values[at]
        is_followed = self._types[parameter.type].kind in (Kind.POINTER, Kind.CHOICE)
        if not (is_followed and parameter.is_read):
            return value
        item, length = self._target(parameter, values)
        pointer = Pointer(self._types, item, int(value), length)
        if parameter.is_written:
            return pointer
        if not pointer:
            return [] if length == 0 else None
        if item.kind != Kind.CHAR:
            return pointer[0] if length is None else list(pointer)
        if length is not None:
            return ctypes.string_at(int(value), length)
        return ctypes.string_at(int(value)).decode(errors="surrogateescape")

    def inputs(self, arguments: int) -> list[Any]:
        values = self._values(arguments)
        return [self._input(at, values) for at in self._inputs]

    def finish(self, arguments: int, result: int, returned: Any) -> None:
        """Writes what a handler has returned."""
        if self.has_status and self.library.is_status(returned):
            raise TypeError(f"the handler of {self.name} returned a status. Raise Refusal(status)")
        names = self._output_names()
        outputs = [returned] if len(names) == 1 or not isinstance(returned, tuple) else [*returned]
        if not names and returned is None:
            return
        if len(outputs) != len(names) or any(each is None for each in outputs):
            raise TypeError(f"the handler returned {returned!r}. Write it as {self.example()}")
        if self._has_value:
            self._types.write(self._types[self._result], result, outputs.pop(0))
        values = self._values(arguments)
        for at, output in zip(self._outputs, outputs, strict=True):
            try:
                self._write(self._parameters[at], int(values[at]), values, output)
            except (TypeError, OverflowError) as error:
                where = f"the handler of {self.name}, output '{self._parameters[at].name}'"
                raise type(error)(f"{where}: {error}") from None

    def _write(self, parameter: Member, address: int, values: list[Any], output: Any) -> None:
        item, room = self._target(parameter, values)
        if room is None or (item.kind == Kind.STRUCT and not isinstance(output, Sequence)):
            if address:
                self._types.write(item, address, output)
            return
        needed = len(encoded(output)) + 1 if isinstance(output, str) else len(output)
        if parameter.counter >= 0 and isinstance(count := values[parameter.counter], Pointer):
            count[0] = needed
        # A library that has a status for this refuses. The others cut the list.
        for status, name in self.library.statuses.items() if needed > room else ():
            if name.endswith("INSUFFICIENT_SIZE"):
                raise Refusal(status)
        if address:
            self._types.write_items(item, address, room, output)

    def check_failure(self, status: SupportsIndex) -> int:
        code, names = operator.index(status), self.library.statuses
        if code in self.library.successes or not -(2**31) <= code < 2**31:
            raise ValueError(f"status: {status!r} is no failure")
        is_foreign = isinstance(status, enum.Enum) and not self.library.is_status(status)
        if names and (code not in names or is_foreign):
            raise ValueError(f"status: {status!r} is none that {self.name} returns")
        return code

    def refuse(self, result: int, status: int) -> None:
        if self.has_status:
            store(result, min(self._types[self._result].size, 4), status)
