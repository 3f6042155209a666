"""The one family of exceptions for failed calls. Each module derives its own from it."""

from enum import IntEnum
from operator import index

from . import HOME, once, shared
from ._enums import any_member

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# By the enum of a library's statuses, the function that gives one's text.
_describers: "dict[type, Callable[[int], str]]" = shared.setdefault("describers", {})


@once
class LibraryError(Exception):
    """A call of a library failed. In a mock, give it a status, a message or nothing.

    Attributes
    ----------
    status : int
        What the library returned.
    function : str
        The name of the function that was called.
    log : str
        What the library wrote about the failure. It may be empty.
    results : dict
        The results that say why the call failed, by the names of their parameters.
    """

    __module__ = HOME

    status: "Any"
    # These serve a subclass that does not call __init__.
    function: str = ""
    log: str = ""
    results: "dict[str, Any]" = {}  # noqa: RUF012
    _status: "int | None" = None  # The one that the class stands for.
    _statuses: "type[IntEnum] | None" = None  # Unless it serves several libraries.
    _message: "str | None" = None

    def __init__(
        self,
        status: "int | str | None" = None,
        function: str = "",
        log: "str | None" = None,
        results: "dict[str, Any] | None" = None,
    ) -> None:
        statuses, message = self._statuses, None
        if status is None or isinstance(status, str):
            message, status = status, self._status
        number = status if statuses is None or status is None else index(status)
        self.__dict__.update(status=number, function=function, log=log or "", results=results or {})
        if message is None and status is not None:
            if statuses is not None and type(status) is not statuses:
                status = any_member(statuses, index(status))
            describe = _describers.get(type(status))
            message = self._headline(status, describe(status) if describe else "")
        if log or results:
            lines = (f"{name}: {value!r}" for name, value in self.results.items())
            message = "\n".join([message or "", *lines, self.log]).strip()
        self.args = () if message is None else (message,)

    @classmethod
    def _explain(cls, _status: int, log: str, _arguments: "dict[str, Any]") -> str:
        """The log for a failed call. A hand-written subclass may add to it."""
        return log

    def _headline(self, status: int, text: str) -> str:
        if text and self._message is None:
            return text
        pattern = self._message or "{name} ({status})"
        if not text:
            pattern = pattern.removesuffix(": {text}")
        if not text and "{text}" in pattern:
            pattern = "{name} ({status})"
        return _fill(pattern.replace("{function}", self.function or "A call"), status, text)

    @classmethod
    def _join(cls, error: Exception, status: int, function: str) -> Exception:
        """The loader's error as one that is of this class too, since programs catch either."""
        joined: Exception = cls._remake(error.args, cls, type(error))
        vars(joined).update(status=status, function=function, log="", results={})
        joined.__cause__ = error.__cause__
        return joined

    # Within the class, so that pickle finds this very function after an import was undone.
    @staticmethod
    def _remake(args: "tuple[object, ...]", *classes: "type[Any]") -> "Any":
        cls, *others = classes
        if others:
            joined = type(cls.__name__, classes, {"__module__": cls.__module__, "_joins": classes})
            cls = shared.setdefault("joined", {}).setdefault(classes, joined)
        return Exception.__new__(cls, *args)

    def __reduce__(self) -> "tuple[Any, ...]":
        # A struct's handles mean nothing in another process.
        results = {
            name: value if isinstance(value, int | str) else repr(value)
            for name, value in self.results.items()
        }
        classes = vars(type(self)).get("_joins", (type(self),))
        return self._remake, (self.args, *classes), vars(self) | {"results": results}


@once
class TwoCodeError(LibraryError):
    """The same for a library whose status has a second code."""

    _detail: "tuple[str, str, type[IntEnum], str | None]"

    def __init__(
        self,
        status: "int | str | None" = None,
        detail: "int | None" = None,
        *others: "Any",
        **named: "Any",
    ) -> None:
        attribute, keyword, _, _ = self._detail
        detail = named.pop(keyword, detail)
        setattr(self, attribute, None if detail is None else index(detail))
        super().__init__(status, *others, **named)

    def _headline(self, status: int, text: str) -> str:
        attribute, _, values, pattern = self._detail
        detail = getattr(self, attribute)
        more = "" if detail is None else _fill(pattern or "", any_member(values, detail), "")
        return super()._headline(status, text) + more


def _fill(pattern: str, status: int, text: str) -> str:
    name = getattr(status, "name", "status")
    return (
        pattern.replace("{name}", name).replace("{status}", f"{status:d}").replace("{text}", text)
    )


def define_base(
    name: "str | type[LibraryError]",
    doc: str,
    message: "str | None",
    statuses: "type[IntEnum]",
    describe: "Callable[[int], str]",
    *detail: object,
) -> type:
    """The class that a module's failures raise. It is made, unless it is given."""
    _describers[statuses] = describe
    if not isinstance(name, str):
        return name
    module, _, name = name.rpartition(".")
    own = {"__module__": module, "__doc__": doc, "_statuses": statuses, "_message": message}
    return type(name, (TwoCodeError if detail[0] else LibraryError,), own | {"_detail": detail})
