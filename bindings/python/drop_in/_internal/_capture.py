"""Ties a host callback to the graph that is capturing its stream.

Such a callback runs at each launch of the graph, or of a copy of it. A CUDA user object lives for
exactly as long as those do, so it holds the callback.
"""

# The driver's and the runtime's imports load this module, so it loads no other.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    # Gives a function of the bindings, whatever has become of its module's attribute.
    Find = Callable[[str], Callable[..., tuple[Any, ...]]]

_CAPTURE_IS_ACTIVE = 1
_NO_DESTRUCTOR_SYNC = 1
_MOVE_REFERENCE = 1


def _graph_keeps(find: "Find", prefix: str, stream: int, keepsake: object) -> bool:
    names = "StreamGetCaptureInfo UserObjectCreate GraphRetainUserObject UserObjectRelease"
    capture_info, create, retain, release = (find(prefix + name) for name in names.split())
    status, state, _, graph, *_ = capture_info(stream)
    if status or state != _CAPTURE_IS_ACTIVE:
        return False
    status, holder = create(keepsake, lambda _: None, 1, _NO_DESTRUCTOR_SYNC)
    if not status:
        (status,) = retain(graph, holder, 1, _MOVE_REFERENCE)
        if status:
            release(holder, 1)
    if status:
        raise RuntimeError(f"The graph being captured cannot hold the callback: {status.name}")
    return True


def driver_graph_keeps(find: "Find", stream: int, keepsake: object) -> bool:
    """Whether a graph is capturing the stream, and now holds `keepsake`."""
    return _graph_keeps(find, "driver.cu", stream, keepsake)


def runtime_graph_keeps(find: "Find", stream: int, keepsake: object) -> bool:
    """Whether a graph is capturing the stream, and now holds `keepsake`."""
    return _graph_keeps(find, "runtime.cuda", stream, keepsake)
