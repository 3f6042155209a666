"""Virtual memory: ranges of addresses, physical memory, and the mappings between them."""

from dataclasses import dataclass
from typing import Any

from ...driver import CUresult
from .. import _handles
from .._errors import INVALID_VALUE, OUT_OF_MEMORY, require
from .._machine import Machine
from .._memory import Allocation, Pages
from .pools import where
from .registry import models

_GRANULARITY = 2 << 20
_MOST_ADDRESSES = 1 << 47


@dataclass
class Physical:
    pages: Pages
    ordinal: int
    properties: Any
    references: int = 1


def _require_granular(*numbers: int) -> None:
    is_granular = all(each % _GRANULARITY == 0 for each in numbers)
    require(is_granular and numbers[0], f"Sizes and addresses are multiples of {_GRANULARITY}.")


def _mappings(machine: Machine, address: int, size: int) -> list[Allocation]:
    """Those that cover the range exactly."""
    found, end = [], address + size
    while address < end:
        found.append(machine.memory.start(address, "mapped"))
        address += len(found[-1].data)
    require(found and address == end, "The range ends within a mapping.")
    return found


def _is_unmapped(machine: Machine, address: int, size: int) -> bool:
    starts = list(machine.memory.allocations)
    return not machine.memory.find(address) and not any(0 <= at - address < size for at in starts)


@models("cuMemGetAllocationGranularity")
def granularity(machine: Machine, properties: Any, _: int) -> int:
    machine.require_initialised()
    return _GRANULARITY


@models("cuMemAddressReserve")
def reserve(machine: Machine, size: int, alignment: int, _: int, flags: int) -> int:
    machine.require_initialised()
    _require_granular(size)
    require(alignment & alignment - 1 == 0 and not flags, "The alignment or the flags are wrong.")
    require(max(size, alignment) < _MOST_ADDRESSES, "There are too few addresses.", OUT_OF_MEMORY)
    address = _handles.new(size, max(alignment, _GRANULARITY))
    machine.memory.reservations[address] = size
    return address


@models("cuMemAddressFree")
def free_range(machine: Machine, address: int, size: int) -> None:
    require(machine.memory.reservations.get(address) == size, "That range was not reserved.")
    require(_is_unmapped(machine, address, size), "The range still has mappings.")
    del machine.memory.reservations[address]


@models("cuMemCreate")
def create(machine: Machine, size: int, properties: Any, flags: int) -> int:
    machine.require_initialised()
    _require_granular(size)
    require(flags == 0, "The flags must be 0.")
    place, ordinal = where(machine, properties.location, properties.type)
    return machine.add(Physical(machine.take_pages(size, place, ordinal), ordinal, properties))


@models("cuMemRelease")
def release(machine: Machine, handle: int) -> None:
    physical = machine.find(handle, Physical, INVALID_VALUE)
    require(physical.references, "The handle was released already.")
    physical.references -= 1
    machine.memory.drop_pages(physical.pages)
    if not physical.pages.users:
        del machine.things[handle]


@models("cuMemRetainAllocationHandle")
def retain(machine: Machine, address: int) -> int:
    mapping = machine.memory.holder(address)
    physical = machine.find(mapping.physical, Physical, INVALID_VALUE)
    physical.references += 1
    physical.pages.users += 1
    return mapping.physical


@models("cuMemGetAllocationPropertiesFromHandle")
def properties_of(machine: Machine, handle: int) -> Any:
    return machine.find(handle, Physical, INVALID_VALUE).properties


@models("cuMemMap")
def map_range(machine: Machine, address: int, size: int, offset: int, handle: int, _: int) -> None:
    physical = machine.find(handle, Physical, INVALID_VALUE)
    pages, ranges = physical.pages, machine.memory.reservations.items()
    _require_granular(size, address)
    is_whole = offset == 0 and size == len(pages.data)
    require(is_whole, "A mapping takes all of its memory.", CUresult.CUDA_ERROR_NOT_SUPPORTED)
    require(any(at <= address <= at + n - size for at, n in ranges), "That range was not reserved.")
    require(_is_unmapped(machine, address, size), "The range is mapped already.")
    pages.users += 1
    mapping = Allocation(address, pages.data, "device", physical.ordinal, "mapped", pages)
    mapping.physical, mapping.access = handle, {}
    machine.memory.add(mapping)


@models("cuMemUnmap")
def unmap(machine: Machine, address: int, size: int) -> None:
    for each in _mappings(machine, address, size):
        machine.memory.release(each)
        if each.pages is not None and not each.pages.users:
            del machine.things[each.physical]


@models("cuMemSetAccess")
def set_access(machine: Machine, address: int, size: int, rights: list[Any], _: int) -> None:
    given = {where(machine, each.location, 1)[1]: each.flags for each in rights}
    for mapping in _mappings(machine, address, size):
        mapping.access = (mapping.access or {}) | given


@models("cuMemGetAccess")
def access(machine: Machine, location: Any, address: int) -> int:
    return (machine.memory.holder(address).access or {}).get(location.id, 0)
