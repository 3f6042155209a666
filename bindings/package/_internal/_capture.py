"""Ties a host callback to the graph that is capturing its stream.

Such a callback runs at each launch of the graph, or of a copy of it. A CUDA user object lives for
exactly as long as those do, so it holds the callback.
"""

from collections.abc import Callable
from typing import Any

_CAPTURE_IS_ACTIVE = 1
_NO_DESTRUCTOR_SYNC = 1
_MOVE_REFERENCE = 1

_Call = Callable[..., tuple[Any, ...]]


def _graph_keeps(
    stream: int, keepsake: object, capture_info: _Call, create: _Call, retain: _Call, release: _Call
) -> bool:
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


def driver_graph_keeps(stream: int, keepsake: object) -> bool:
    """Whether a graph is capturing the stream, and now holds `keepsake`."""
    from cuda.bindings import driver

    return _graph_keeps(
        stream,
        keepsake,
        driver.cuStreamGetCaptureInfo,
        driver.cuUserObjectCreate,
        driver.cuGraphRetainUserObject,
        driver.cuUserObjectRelease,
    )


def runtime_graph_keeps(stream: int, keepsake: object) -> bool:
    """Whether a graph is capturing the stream, and now holds `keepsake`."""
    from cuda.bindings import runtime

    return _graph_keeps(
        stream,
        keepsake,
        runtime.cudaStreamGetCaptureInfo,
        runtime.cudaUserObjectCreate,
        runtime.cudaGraphRetainUserObject,
        runtime.cudaUserObjectRelease,
    )
