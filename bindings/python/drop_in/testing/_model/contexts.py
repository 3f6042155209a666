"""Contexts, and the runtime's current device."""

from typing import Any

from ...driver import CUresult
from .. import _h100, _handles
from .._errors import INVALID_CONTEXT, require
from .._machine import Machine, process
from .._work import Context
from .registry import models

LOWEST_PRIORITY, HIGHEST_PRIORITY = 0, -5


def _require_flags(flags: int) -> None:
    require(flags <= 0xFF and flags & 7 in (0, 1, 2, 4), f"{flags:#x} are no flags of a context.")


@models("cuDevicePrimaryCtxRetain")
def retain(machine: Machine, ordinal: int) -> int:
    context = machine.primary(ordinal)
    process.retains[ordinal] += 1
    context.is_alive = True
    return context.handle


@models("cuDevicePrimaryCtxRelease")
def release(machine: Machine, ordinal: int) -> None:
    context = machine.primary(ordinal)
    require(process.retains[ordinal], "The primary context is not retained.", INVALID_CONTEXT)
    process.retains[ordinal] -= 1
    if not process.retains[ordinal]:
        machine.end(context)


@models("cuDevicePrimaryCtxReset cudaDeviceReset")
def reset(machine: Machine, ordinal: int | None = None) -> None:
    machine.end(machine.primary(current_device(machine) if ordinal is None else ordinal))


@models("cuDevicePrimaryCtxGetState")
def primary_state(machine: Machine, ordinal: int) -> tuple[int, bool]:
    return machine.primary(ordinal).flags, machine.primary(ordinal).is_alive


@models("cuDevicePrimaryCtxSetFlags")
def set_primary_flags(machine: Machine, ordinal: int, flags: int) -> None:
    _require_flags(flags)
    machine.primary(ordinal).flags = flags


@models("cuCtxCreate")
def create(machine: Machine, *inputs: Any) -> int:
    *_, flags, ordinal = inputs  # CUDA 13 has parameters before these.
    machine.device(ordinal)
    _require_flags(flags)
    context = Context(_handles.new(), ordinal, flags)
    machine.things[context.handle] = context
    machine.thread.contexts.append(context)
    return context.handle


@models("cuCtxDestroy")
def destroy(machine: Machine, handle: int) -> None:
    require(handle, "The context is null.")
    context = machine.living_context(handle)
    reason = "A primary context is released, and not destroyed."
    require(context is not machine.primary(context.ordinal), reason, INVALID_CONTEXT)
    machine.end(context)
    if machine.thread.contexts[-1:] == [context]:
        machine.thread.contexts.pop()


@models("cuCtxPushCurrent")
def push(machine: Machine, handle: int) -> None:
    require(handle, "The context is null.")
    machine.thread.contexts.append(machine.find(handle, Context, INVALID_CONTEXT))


@models("cuCtxPopCurrent")
def pop(machine: Machine) -> int:
    require(current(machine), "This thread has no current context.", INVALID_CONTEXT)
    return machine.thread.contexts.pop().handle


@models("cuCtxSetCurrent")
def set_current(machine: Machine, handle: int) -> None:
    machine.require_initialised()
    machine.thread.contexts[-1:] = (
        [machine.find(handle, Context, INVALID_CONTEXT)] if handle else []
    )


@models("cuCtxGetCurrent")
def current(machine: Machine) -> int:
    machine.require_initialised()
    return next((each.handle for each in machine.thread.contexts[-1:]), 0)


@models("cuCtxGetDevice cuCtxGetDevice_v2")
def device_of(machine: Machine, handle: int = 0) -> int:
    return machine.living_context(handle).ordinal


@models("cuCtxGetId")
def id_of(machine: Machine, handle: int) -> int:
    return machine.living_context(handle).id


@models("cuCtxGetApiVersion")
def api_version(machine: Machine, handle: int) -> int:
    machine.living_context(handle)
    return 3020


@models("cudaGetDevice")
def current_device(machine: Machine) -> int:
    return machine.thread.contexts[-1].ordinal if current(machine) else 0


@models("cudaSetDevice")
def set_device(machine: Machine, ordinal: int) -> None:
    machine.enter_primary(ordinal)


@models("cudaInitDevice")
def initialise_device(machine: Machine, ordinal: int, *_: int) -> None:
    current = list(machine.thread.contexts)
    machine.enter_primary(ordinal)
    machine.thread.contexts = current


@models("cuCtxGetFlags cudaGetDeviceFlags")
def flags(machine: Machine) -> int:
    maps_host = 8
    return machine.context().flags | maps_host * machine.is_runtime


@models("cuCtxSetFlags cudaSetDeviceFlags")
def set_flags(machine: Machine, flags: int) -> None:
    _require_flags(flags)
    machine.context().flags = flags


@models("cuCtxSynchronize cuCtxSynchronize_v2 cudaDeviceSynchronize")
def synchronize(machine: Machine, handle: int = 0) -> None:
    machine.context(handle).synchronize()


@models("cuCtxGetLimit cudaDeviceGetLimit")
def limit(machine: Machine, which: int) -> Any:
    return (_h100.LIMITS | machine.context().limits).get(which, NotImplemented)


@models("cuCtxSetLimit cudaDeviceSetLimit")
def set_limit(machine: Machine, which: int, value: int) -> Any:
    if which not in _h100.LIMITS:
        return NotImplemented
    machine.context().limits[which] = value
    return None


@models("cuCtxGetStreamPriorityRange cudaDeviceGetStreamPriorityRange")
def priority_range(machine: Machine) -> tuple[int, int]:
    machine.context()
    return LOWEST_PRIORITY, HIGHEST_PRIORITY


def _peer(machine: Machine, peer: int) -> int:
    return (
        machine.primary(peer).ordinal
        if machine.is_runtime
        else machine.living_context(peer).ordinal
    )


@models("cuCtxEnablePeerAccess cudaDeviceEnablePeerAccess")
def enable_peer(machine: Machine, peer: int, flags: int) -> None:
    context, ordinal = machine.context(), _peer(machine, peer)
    require(flags == 0, "The flags must be 0.")
    reason = "A device is no peer of itself."
    require(ordinal != context.ordinal, reason, CUresult.CUDA_ERROR_PEER_ACCESS_UNSUPPORTED)
    require(ordinal not in context.peers, "", CUresult.CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED)
    context.peers.add(ordinal)


@models("cuCtxDisablePeerAccess cudaDeviceDisablePeerAccess")
def disable_peer(machine: Machine, peer: int) -> None:
    context, ordinal = machine.context(), _peer(machine, peer)
    require(ordinal in context.peers, "", CUresult.CUDA_ERROR_PEER_ACCESS_NOT_ENABLED)
    context.peers.remove(ordinal)


@models("cuProfilerStart cuProfilerStop cudaProfilerStart cudaProfilerStop")
def tell_profiler(machine: Machine) -> None:
    machine.context()
