"""Device, pinned, managed and registered memory, and what is known of an address."""

from typing import Any

from ...driver import CUmemorytype, CUpointer_attribute, CUresult
from .._c_values import Pointer, store
from .._errors import INVALID_VALUE, Refusal, require
from .._machine import Machine
from .._memory import Allocation, Place, host_bytes
from .pools import free_from_pool
from .registry import models

_PITCH = 512
_MAPPED = 2


def _allocate(machine: Machine, size: int, place: Place, origin: str, flags: int = 0) -> int:
    context = machine.context()
    require(size or machine.is_runtime or place == "pinned", "The size is 0.")
    details = {"origin": origin, "context": context, "flags": flags}
    return machine.allocate(size, place, context.ordinal, **details).address if size else 0


@models("cuMemAlloc cudaMalloc")
def allocate(machine: Machine, size: int) -> int:
    return _allocate(machine, size, "device", "plain")


@models("cuMemAllocPitch cudaMallocPitch")
def allocate_rows(machine: Machine, width: int, height: int, element: int = 4) -> tuple[int, int]:
    require(element in (4, 8, 16), "An element has 4, 8 or 16 bytes.")
    pitch = -(-width // _PITCH) * _PITCH
    return allocate(machine, pitch * height), pitch


@models("cudaMalloc3D")
def allocate_box(machine: Machine, box: Any) -> dict[str, int]:
    address, pitch = allocate_rows(machine, box.width, box.height * box.depth)
    return {"ptr": address, "pitch": pitch, "xsize": box.width, "ysize": box.height}


@models("cuMemAllocManaged cudaMallocManaged")
def allocate_managed(machine: Machine, size: int, flags: int) -> int:
    require(flags in (1, 2), "Managed memory is attached globally or to the host.")
    return _allocate(machine, size, "managed", "plain")


@models("cuMemAllocHost cuMemHostAlloc cudaMallocHost cudaHostAlloc")
def allocate_pinned(machine: Machine, size: int, flags: int = 0) -> int:
    require(flags < 8, f"{flags:#x} are no flags of pinned memory.")
    return _allocate(machine, size, "pinned", "host", flags)


def _free(machine: Machine, allocation: Allocation) -> None:
    """It waits for the device, as the real one does."""
    (allocation.context or machine.context()).synchronize()
    machine.memory.release(allocation)


@models("cuMemFree cudaFree")
def free(machine: Machine, address: int) -> None:
    if machine.is_runtime:
        machine.context()
    if address:
        allocation = machine.memory.start(address, "plain", "pool")
        _free(machine, allocation)
        free_from_pool(machine, allocation)


@models("cuMemFreeHost cudaFreeHost")
def free_pinned(machine: Machine, address: int) -> None:
    if address:
        _free(machine, machine.memory.start(address, "host"))


@models("cuMemHostRegister cudaHostRegister")
def register(machine: Machine, address: int, size: int, flags: int) -> None:
    context = machine.context()
    require(address and size and flags < 16, "The address, the size or the flags are wrong.")
    for each in list(machine.memory.allocations.values()):
        if each.address < address + size and address < each.address + len(each.data):
            again = CUresult.CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
            status = again if each.origin == "registered" else INVALID_VALUE
            raise Refusal(status, f"The range overlaps the memory at {each.address:#x}.")
    data, ordinal = host_bytes(address, size), context.ordinal
    machine.memory.add(
        Allocation(address, data, "pinned", ordinal, "registered", context=context, flags=flags)
    )


@models("cuMemHostUnregister cudaHostUnregister")
def unregister(machine: Machine, address: int) -> None:
    unknown = CUresult.CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED
    require(machine.memory.find(address), f"{address:#x} is not registered.", unknown)
    _free(machine, machine.memory.start(address, "registered"))


def _pinned(machine: Machine, address: int) -> Allocation:
    machine.context()
    allocation = machine.memory.holder(address)
    require(allocation.place != "device", f"{address:#x} is no memory of the host.")
    return allocation


@models("cuMemHostGetDevicePointer cudaHostGetDevicePointer")
def seen_from_device(machine: Machine, address: int, flags: int) -> int:
    require(flags == 0, "The flags must be 0.")
    _pinned(machine, address)
    return address


@models("cuMemHostGetFlags cudaHostGetFlags")
def pinned_flags(machine: Machine, address: int) -> int:
    return _pinned(machine, address).flags | _MAPPED


@models("cuMemGetInfo cudaMemGetInfo")
def info(machine: Machine) -> tuple[int, int]:
    ordinal = machine.context().ordinal
    return machine.free_memory(ordinal), machine.devices[ordinal].memory


@models("cuMemGetAddressRange")
def address_range(machine: Machine, address: int) -> tuple[int, int]:
    machine.context()
    reason = f"The address {address:#x} is in no allocation."
    require(machine.memory.find(address), reason, CUresult.CUDA_ERROR_NOT_FOUND)
    allocation = machine.memory.holder(address)
    return allocation.address, len(allocation.data)


def _attributes(allocation: Allocation, address: int) -> dict[int, tuple[int, int]]:
    """The size and the value of each."""
    types = CUmemorytype
    on_host = allocation.place == "pinned"
    known = {
        "CONTEXT": (8, allocation.context.handle if allocation.context else 0),
        "MEMORY_TYPE": (4, types.CU_MEMORYTYPE_HOST if on_host else types.CU_MEMORYTYPE_DEVICE),
        "DEVICE_POINTER": (8, address),
        "HOST_POINTER": (8, address * (allocation.place != "device")),
        "BUFFER_ID": (8, allocation.id),
        "IS_MANAGED": (4, allocation.place == "managed"),
        "DEVICE_ORDINAL": (4, allocation.ordinal),
        "RANGE_START_ADDR": (8, allocation.address),
        "RANGE_SIZE": (8, len(allocation.data)),
        "MAPPED": (4, 1),
        "ACCESS_FLAGS": (
            4,
            3 if allocation.access is None else max([0, *allocation.access.values()]),
        ),
        "MEMPOOL_HANDLE": (8, allocation.pool),
    }
    return {CUpointer_attribute[f"CU_POINTER_ATTRIBUTE_{name}"]: known[name] for name in known}


@models("cuPointerGetAttribute")
def attribute(machine: Machine, which: int, address: int) -> Any:
    machine.require_initialised()
    _, value = _attributes(machine.memory.holder(address), address).get(which, (0, NotImplemented))
    is_missing = which == CUpointer_attribute.CU_POINTER_ATTRIBUTE_HOST_POINTER and not value
    require(not is_missing, "The host cannot see this memory.")
    return value


@models("cuPointerGetAttributes")
def attributes(machine: Machine, _: int, wanted: list[int], places: Pointer, address: int) -> Any:
    machine.require_initialised()
    allocation = machine.memory.find(address)
    known = _attributes(allocation or Allocation(0, memoryview(b""), "device", 0, "plain"), address)
    if not known.keys() >= set(wanted):
        return NotImplemented
    of_unknown: dict[int, int] = {
        CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: -2,
        CUpointer_attribute.CU_POINTER_ATTRIBUTE_HOST_POINTER: address,
    }
    for index, which in enumerate(wanted):
        size, value = known[which]
        store(places[index], size, value if allocation else of_unknown.get(which, 0))
    return None


@models("cudaPointerGetAttributes")
def runtime_attributes(machine: Machine, address: int) -> dict[str, int]:
    machine.context()
    allocation = machine.memory.find(address)
    place = allocation.place if allocation else None
    return {
        "type": (None, "pinned", "device", "managed").index(place),
        "device": allocation.ordinal if allocation else -2,
        "devicePointer": address * (place is not None),
        "hostPointer": address * (place != "device"),
    }


@models("cuMemAdvise cuMemAdvise_v2 cudaMemAdvise cudaMemAdvise_v2")
def advise(machine: Machine, address: int, size: int, *_: Any) -> None:
    machine.context()
    span = machine.memory.span(address, size, may_be_pageable=False, is_written=False)
    require(size and span.place == "managed", "The memory is not managed.")


@models("cuStreamAttachMemAsync cudaStreamAttachMemAsync")
def attach(machine: Machine, stream: int, address: int, size: int, _: int) -> None:
    prefetch(machine, address, size or 1, stream)


@models("cuMemPrefetchAsync cuMemPrefetchAsync_v2 cudaMemPrefetchAsync cudaMemPrefetchAsync_v2")
def prefetch(machine: Machine, address: int, size: int, *rest: Any) -> None:
    advise(machine, address, size)
    machine.stream(rest[-1]).add()
