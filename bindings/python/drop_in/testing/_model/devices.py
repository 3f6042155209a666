"""Versions, statuses, and what there is to know of a device."""

import re
from typing import Any

from ...driver import CUDA_VERSION, CUdevice_attribute
from .._device import attribute_of, bus_of, is_on_bus, uuid_of
from .._errors import INVALID_DEVICE, Refusal, require
from .._machine import Machine
from .._switch import switch
from .registry import models


@models("cuInit")
def initialise(machine: Machine, flags: int) -> None:
    require(flags == 0, "The flags must be 0.")
    machine.initialise()


@models("cuDriverGetVersion cudaDriverGetVersion cudaRuntimeGetVersion getLocalRuntimeVersion")
def version(machine: Machine) -> int:
    return CUDA_VERSION


@models("cuGetErrorName cudaGetErrorName")
def status_name(machine: Machine, status: int) -> str:
    names = machine.thread.library.statuses
    require(status in names or machine.thread.library.name != "driver", "")
    return names.get(status, "an unknown status")


@models("cuGetErrorString cudaGetErrorString nvmlErrorString")
def status_text(machine: Machine, status: int) -> str:
    words = re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", status_name(machine, status))
    return " ".join(word for word in map(str.lower, words[1:]) if word != "error")


@models("cudaPeekAtLastError")
def last_error(machine: Machine) -> int:
    fault = next((each.fault for each in machine.thread.contexts[-1:]), None)
    return fault[0] if fault else machine.thread.last_error


@models("cudaGetLastError")
def take_last_error(machine: Machine) -> int:
    status, machine.thread.last_error = last_error(machine), 0
    return status


@models("cudaCreateChannelDesc")
def channel(machine: Machine, *fields: int) -> dict[str, int]:
    return dict(zip("xyzwf", fields, strict=True))


@models("cuGetProcAddress cudaGetDriverEntryPoint cudaGetDriverEntryPointByVersion")
def function_address(machine: Machine, symbol: str, *_: int) -> tuple[int, int]:
    """It is the version of the function that these bindings have."""
    driver = next(each for each in switch.libraries() if each.name == "driver")
    return (driver.by_name[symbol].thunk, 0) if symbol in driver.by_name else (0, 1)


@models("cuDeviceGetCount cudaGetDeviceCount")
def count(machine: Machine) -> int:
    machine.require_initialised()
    return len(machine.devices)


@models("cuDeviceGet")
def by_ordinal(machine: Machine, ordinal: int) -> int:
    machine.device(ordinal)
    return ordinal


@models("cuDeviceGetName")
def name(machine: Machine, ordinal: int) -> str:
    return machine.device(ordinal).name


@models("cuDeviceTotalMem")
def total_memory(machine: Machine, ordinal: int) -> int:
    return machine.device(ordinal).memory


@models("cuDeviceComputeCapability")
def compute_capability(machine: Machine, ordinal: int) -> tuple[int, ...]:
    return tuple(machine.device(ordinal).compute_capability)


@models("cuDeviceGetUuid cuDeviceGetUuid_v2")
def uuid(machine: Machine, ordinal: int) -> dict[str, bytes]:
    return {"bytes": uuid_of(by_ordinal(machine, ordinal))}


@models("cuDeviceGetPCIBusId cudaDeviceGetPCIBusId")
def bus(machine: Machine, ordinal: int) -> str:
    return f"0000:{bus_of(by_ordinal(machine, ordinal))}"


@models("cuDeviceGetByPCIBusId cudaDeviceGetByPCIBusId")
def by_bus(machine: Machine, text: str) -> int:
    for ordinal in range(count(machine)):
        if is_on_bus(ordinal, text):
            return ordinal
    raise Refusal(INVALID_DEVICE, f"No device is at {text}.")


@models("cuDeviceGetAttribute cudaDeviceGetAttribute")
def attribute(machine: Machine, which: int, ordinal: int) -> Any:
    device = machine.device(ordinal)
    is_known = 0 < which < CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX
    require(is_known, f"There is no attribute {which}.")
    names = (name for name, each in CUdevice_attribute.__members__.items() if each == which)
    values = (attribute_of(device, ordinal, n.removeprefix("CU_DEVICE_ATTRIBUTE_")) for n in names)
    return next((each for each in values if each is not None), NotImplemented)


@models("cuDeviceCanAccessPeer cudaDeviceCanAccessPeer")
def can_access_peer(machine: Machine, ordinal: int, peer: int) -> bool:
    return by_ordinal(machine, ordinal) != by_ordinal(machine, peer)
