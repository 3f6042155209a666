"""The NumPy array that a field of structs reads as."""

from typing import Any

from numpy import ndarray, recarray

_TAKEN = frozenset(dir(recarray))
_plain_attribute = ndarray.__getattribute__


class RecordArray(recarray[Any, Any]):
    """A recarray that skips the slow steps on the way to a field of numbers."""

    def __array_finalize__(self, source: Any, /) -> None:
        if source is not None:  # Otherwise the bindings made it, with a record's dtype.
            super().__array_finalize__(source)

    def __getattribute__(self, name: str) -> Any:
        if name not in _TAKEN and name in (_plain_attribute(self, "dtype").names or ()):
            column = ndarray.view(self, ndarray)[name]
            if column.dtype.names is None:
                return column
        return super().__getattribute__(name)
