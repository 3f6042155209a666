"""The NumPy array that a field of structs reads as, and assignments that never wrap."""

from typing import Any

from numpy import ndarray, recarray

_TAKEN = frozenset(dir(recarray))
_plain_attribute = ndarray.__getattribute__


def plain(value: Any, target: Any) -> Any:
    """The value in Python's own numbers. NumPy checks their range, but wraps its own."""
    if isinstance(value, ndarray) and value.dtype == target.dtype:
        return value
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str) and target.dtype.kind in "iuf":
        raise TypeError("expected a number, got str")
    if isinstance(value, list | tuple):
        return (tuple if isinstance(value, tuple) else list)(plain(each, target) for each in value)
    return value


class RecordArray(recarray[Any, Any]):
    """A recarray that checks what is assigned to it, and reads a field of numbers quickly."""

    def __array_finalize__(self, source: Any, /) -> None:
        if source is not None:  # Otherwise the bindings made it, with a record's dtype.
            super().__array_finalize__(source)

    def __getattribute__(self, name: str) -> Any:
        if name not in _TAKEN and name in (_plain_attribute(self, "dtype").names or ()):
            column = ndarray.view(self, ndarray)[name]
            if column.dtype.names is None:
                return column
        return super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _TAKEN:
            super().__setattr__(name, value)
        elif name in (self.dtype.names or ()):
            self[name] = value
        else:
            raise AttributeError(f"there is no field {name!r}")

    def __setitem__(self, key: Any, value: Any) -> None:
        array = ndarray.view(self, ndarray)
        array[key] = plain(value, array[key])
