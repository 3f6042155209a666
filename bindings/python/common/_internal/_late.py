"""Gives a module attributes that need the library, or a package that is not required."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _is_installed(package: str) -> bool:
    from importlib.util import find_spec

    try:
        return bool(sys.modules.get(package) or find_spec(package))
    except ImportError:  # A hook blocks it.
        return False


def add(
    own: "dict[str, Any]",
    package: str,
    names: list[str],
    unlisted: list[str],
    make: "Callable[[int], Any]",
) -> None:
    """Each is made at its first use. Without the package, `import *` gives the module's others."""
    others, late = own.pop("__all__"), names + unlisted

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return [*others, *(names if _is_installed(package) else ())]
        if name not in late:
            raise AttributeError(f"module {own['__name__']!r} has no attribute {name!r}")
        return own.setdefault(name, make(late.index(name)))

    def __dir__() -> list[str]:
        return list({*own, "__all__", *(names if _is_installed(package) else ())})

    own.update(__getattr__=__getattr__, __dir__=__dir__)
