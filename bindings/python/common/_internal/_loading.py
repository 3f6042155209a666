"""The loaders' settings, and the list of them."""

import sys
from os import environ

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# All generated packages share this. The number is that of what `_thunks.pyi` describes.
process: "dict[str, Any]" = vars(sys).setdefault(
    "_cuda_bindgen_hooks_1", {"loaders": {}, "thunks": {}, "users": []}
)


def envvar_bool(name: str, default: bool = False) -> bool:
    """An environment variable as a switch, or `default` where it is unset or blank.

    "false", "no", "off" in any case, and an integer that is zero, are False. All else is True.
    """
    setting = environ.get(name, "").strip().lower()
    try:
        return int(setting) != 0
    except ValueError:
        return setting not in ("false", "no", "off") if setting else default


def per_thread_default_stream() -> bool:
    """Whether stream 0 is to mean each thread's own stream."""
    return envvar_bool("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM")


def register(module: str, loader: object) -> None:
    """Each loader calls this when it is imported, so that a trace or a fake can find it."""
    process["loaders"][module] = loader
    if "trace" not in process and envvar_bool("CUDA_BINDINGS_TRACE"):
        from ..trace import _TraceOfProgram

        trace = _TraceOfProgram(environ["CUDA_BINDINGS_TRACE"])
        if process.setdefault("trace", trace) is trace:
            trace.__enter__()
    elif process["users"] or process["thunks"]:
        from ._hooks import connect

        connect()
