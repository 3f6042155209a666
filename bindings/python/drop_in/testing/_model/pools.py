"""Pools, whose memory is allocated and freed in a stream's order. They keep nothing in reserve."""

from dataclasses import dataclass, field
from typing import Any

from ...driver import CUmemPool_attribute as Attribute
from .._errors import INVALID_VALUE, OUT_OF_MEMORY, require
from .._handles import Fixed
from .._machine import Machine
from .._memory import Allocation, Place
from .registry import models

_ON_DEVICE, _MANAGED = 1, 2
_READ_WRITE = 3
_DEFAULTS = {"device": Fixed.DEVICE_POOL, "pinned": Fixed.HOST_POOL, "managed": Fixed.MANAGED_POOL}
_HIGH = Attribute.CU_MEMPOOL_ATTR_USED_MEM_HIGH, Attribute.CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH
_CURRENT = (
    Attribute.CU_MEMPOOL_ATTR_USED_MEM_CURRENT,
    Attribute.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT,
)
_FIRST_SETTINGS = {
    Attribute.CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES: 1,
    Attribute.CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC: 1,
    Attribute.CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES: 1,
    Attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: 0,
    **dict.fromkeys(_HIGH, 0),
}


@dataclass
class Pool:
    place: Place
    ordinal: int
    is_default: bool = False
    most: int = 0
    used: int = 0
    settings: dict[Any, int] = field(default_factory=_FIRST_SETTINGS.copy)
    access: dict[int, int] = field(default_factory=dict)


def _pool(machine: Machine, handle: int) -> Pool:
    # A client may have the handle of a default pool from an earlier FakeGPU.
    for ordinal in range(len(machine.devices)) if handle not in machine.things else ():
        for place in ("device", "pinned", "managed"):
            if handle == _DEFAULTS[place].of(ordinal):
                machine.things[handle] = Pool(place, ordinal, is_default=True)
    return machine.find(handle, Pool, INVALID_VALUE)


def where(machine: Machine, location: Any, kind: int) -> tuple[Place, int]:
    """Of a CUmemLocation and a CUmemAllocationType."""
    require(
        kind in (1, _MANAGED) and (location.type or kind == _MANAGED),
        "The type or the location is not set.",
    )
    ordinal = location.id if location.type == _ON_DEVICE else 0
    require(0 <= ordinal < len(machine.devices), f"There is no device {ordinal}.")
    if kind == _MANAGED:
        return "managed", ordinal
    return "device" if location.type == _ON_DEVICE else "pinned", ordinal


@models("cuDeviceGetDefaultMemPool cudaDeviceGetDefaultMemPool")
def default_of_device(machine: Machine, ordinal: int) -> int:
    machine.device(ordinal)
    return Fixed.DEVICE_POOL.of(ordinal)


@models("cuMemGetDefaultMemPool cudaMemGetDefaultMemPool")
def default_of(machine: Machine, location: Any, kind: int) -> int:
    place, ordinal = where(machine, location, kind)
    return _DEFAULTS[place].of(ordinal)


@models("cuDeviceGetMemPool cudaDeviceGetMemPool")
def chosen_of_device(machine: Machine, ordinal: int) -> int:
    default = default_of_device(machine, ordinal)
    return machine.chosen_pools.get(default, default)


@models("cuMemGetMemPool cudaMemGetMemPool")
def chosen_of(machine: Machine, location: Any, kind: int) -> int:
    default = default_of(machine, location, kind)
    return machine.chosen_pools.get(default, default)


@models("cuDeviceSetMemPool cudaDeviceSetMemPool")
def choose_for_device(machine: Machine, ordinal: int, handle: int) -> None:
    default, pool = default_of_device(machine, ordinal), _pool(machine, handle)
    require((pool.place, pool.ordinal) == ("device", ordinal), "The pool is not of that device.")
    machine.chosen_pools[default] = handle


@models("cuMemSetMemPool cudaMemSetMemPool")
def choose(machine: Machine, location: Any, kind: int, handle: int) -> None:
    pool = _pool(machine, handle)
    require((pool.place, pool.ordinal) == where(machine, location, kind), "The pool is elsewhere.")
    machine.chosen_pools[default_of(machine, location, kind)] = handle


@models("cuMemPoolCreate cudaMemPoolCreate")
def create(machine: Machine, properties: Any) -> int:
    place, ordinal = where(machine, properties.location, properties.allocType)
    return machine.add(Pool(place, ordinal, most=getattr(properties, "maxSize", 0)))


@models("cuMemPoolDestroy cudaMemPoolDestroy")
def destroy(machine: Machine, handle: int) -> None:
    require(not _pool(machine, handle).is_default, "A default pool cannot be destroyed.")
    del machine.things[handle]
    machine.chosen_pools = {
        key: each for key, each in machine.chosen_pools.items() if each != handle
    }


@models("cuMemAllocFromPoolAsync cudaMallocFromPoolAsync")
def allocate_from(machine: Machine, size: int, handle: int, stream: int) -> int:
    machine.stream(stream)
    pool = _pool(machine, handle)
    if size == 0:
        return 0
    reason = f"The pool is limited to {pool.most} bytes."
    require(not pool.most or pool.used + size <= pool.most, reason, OUT_OF_MEMORY)
    allocation = machine.allocate(size, pool.place, pool.ordinal, origin="pool", pool=handle)
    pool.used += size
    pool.settings.update({each: max(pool.settings[each], pool.used) for each in _HIGH})
    return allocation.address


@models("cuMemAllocAsync cudaMallocAsync")
def allocate(machine: Machine, size: int, stream: int) -> int:
    pool = chosen_of_device(machine, machine.stream(stream).context.ordinal)
    return allocate_from(machine, size, pool, stream)


def free_from_pool(machine: Machine, allocation: Allocation) -> None:
    if pool := machine.things.get(allocation.pool):
        pool.used -= len(allocation.data)


@models("cuMemFreeAsync cudaFreeAsync")
def free(machine: Machine, address: int, stream: int) -> None:
    queue = machine.stream(stream)
    if address:
        allocation = machine.memory.start(address, "pool", "plain")
        machine.memory.remove(allocation)
        free_from_pool(machine, allocation)
        queue.add(lambda: machine.memory.release(allocation))


@models("cuMemPoolTrimTo cudaMemPoolTrimTo")
def trim(machine: Machine, handle: int, _: int) -> None:
    _pool(machine, handle)


@models("cuMemPoolGetAttribute cudaMemPoolGetAttribute")
def attribute(machine: Machine, handle: int, which: int) -> Any:
    pool = _pool(machine, handle)
    return pool.used if which in _CURRENT else pool.settings.get(which, NotImplemented)


@models("cuMemPoolSetAttribute cudaMemPoolSetAttribute")
def set_attribute(machine: Machine, handle: int, which: int, value: int) -> None:
    pool = _pool(machine, handle)
    require(which in pool.settings, "That attribute cannot be set.")
    require(which not in _HIGH or value == 0, "A high mark can only be reset, with 0.")
    pool.settings[which] = pool.used if which in _HIGH else value


@models("cuMemPoolSetAccess cudaMemPoolSetAccess")
def set_access(machine: Machine, handle: int, rights: list[Any], _: int) -> None:
    for each in rights:
        machine.device(each.location.id)
        _pool(machine, handle).access[each.location.id] = each.flags


@models("cuMemPoolGetAccess cudaMemPoolGetAccess")
def access(machine: Machine, handle: int, location: Any) -> int:
    pool = _pool(machine, handle)
    is_home = where(machine, location, 1) == (pool.place, pool.ordinal)
    return _READ_WRITE if is_home else pool.access.get(location.id, 0)
