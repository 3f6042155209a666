"""numba-cuda looks for the driver's file by itself, once, and refuses all work if it is missing.

It makes every call through the bindings, so on a fake that verdict is set aside.
"""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any


class _Watcher:
    """As a finder, it sees numba's modules being imported. It finds none."""

    def __init__(self, undo: contextlib.ExitStack) -> None:
        self._undo = undo

    def find_spec(self, *_: Any) -> None:
        module = sys.modules.get("numba.cuda.cudadrv.driver")
        state = getattr(vars(module).get("driver") if module else None, "__dict__", {})
        if verdict := state.get("initialization_error"):
            self._undo.callback(state.update, initialization_error=verdict, is_initialized=True)
            state.update(initialization_error=None, is_initialized=False)


@contextlib.contextmanager
def driver_assumed() -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        watcher = _Watcher(undo)
        watcher.find_spec()
        sys.meta_path.insert(0, watcher)
        undo.callback(sys.meta_path.remove, watcher)
        yield
