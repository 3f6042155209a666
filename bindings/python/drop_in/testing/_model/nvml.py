"""NVML: the same devices, with the readings that the test has set."""

import os
import uuid
from collections.abc import Callable
from typing import Any

from ...driver import CUDA_VERSION
from .. import _h100
from .._device import Device, bus_of, is_on_bus, uuid_of
from .._errors import Refusal, require
from .._handles import Fixed
from .._machine import Machine, process
from .._work import Context
from .registry import models

_UNINITIALIZED, _INVALID_ARGUMENT, _NOT_SUPPORTED, _NOT_FOUND = 1, 2, 3, 6
_MEMORY_CLOCK = 2
# NVML's number for each generation, by its first compute capability.
_ARCHITECTURES = {(3, 0): 2, (5, 0): 3, (6, 0): 4, (7, 0): 5, (7, 5): 6, (8, 0): 7, (8, 9): 8}
_ARCHITECTURES |= {(9, 0): 9, (10, 0): 10}


@models("nvmlInit nvmlInit_v2 nvmlInitWithFlags")
def initialise(machine: Machine, _: int = 0) -> None:
    process.nvml_users += 1


@models("nvmlDeviceGetCount nvmlDeviceGetCount_v2")
def count(machine: Machine) -> int:
    require(process.nvml_users, "", _UNINITIALIZED)
    return len(machine.devices)


@models("nvmlShutdown")
def shut_down(machine: Machine) -> None:
    count(machine)
    process.nvml_users -= 1


def _of_system(names: str, value: object) -> None:
    models(names)(lambda machine: (count(machine), value)[1])


_of_system("nvmlSystemGetDriverVersion", _h100.DRIVER)
_of_system("nvmlSystemGetNVMLVersion", f"{CUDA_VERSION // 1000}.{_h100.DRIVER}")
models("nvmlSystemGetCudaDriverVersion nvmlSystemGetCudaDriverVersion_v2")(lambda _: CUDA_VERSION)


@models("nvmlDeviceGetHandleByIndex nvmlDeviceGetHandleByIndex_v2")
def by_index(machine: Machine, ordinal: int) -> int:
    require(ordinal < count(machine), "", _INVALID_ARGUMENT)
    return Fixed.NVML_DEVICE.of(ordinal)


def _first(machine: Machine, matches: Callable[[int], object], status: int) -> int:
    for ordinal in filter(matches, range(count(machine))):
        return ordinal
    raise Refusal(status)


@models("nvmlDeviceGetIndex nvmlDeviceGetMinorNumber")
def index(machine: Machine, handle: int) -> int:
    return _first(machine, lambda each: handle == Fixed.NVML_DEVICE.of(each), _INVALID_ARGUMENT)


def _uuid(ordinal: int) -> str:
    return f"GPU-{uuid.UUID(bytes=uuid_of(ordinal))}"


@models("nvmlDeviceGetUUID")
def uuid_text(machine: Machine, handle: int) -> str:
    return _uuid(index(machine, handle))


@models("nvmlDeviceGetHandleByUUID")
def by_uuid(machine: Machine, text: str) -> int:
    return by_index(
        machine, _first(machine, lambda n: text in (_uuid(n), _uuid(n)[4:]), _NOT_FOUND)
    )


@models("nvmlDeviceGetHandleByPciBusId nvmlDeviceGetHandleByPciBusId_v2")
def by_bus(machine: Machine, text: str) -> int:
    return by_index(machine, _first(machine, lambda each: is_on_bus(each, text), _NOT_FOUND))


@models("nvmlDeviceGetPciInfoExt")
def bus(machine: Machine, handle: int) -> dict[str, Any]:
    ordinal = index(machine, handle)
    return {
        "busId": f"00000000:{bus_of(ordinal)}",
        "domain": 0,
        "bus": ordinal + 1,
        "device": 0,
        "pciDeviceId": machine.limit(ordinal, "GPU_PCI_DEVICE_ID"),
        "pciSubSystemId": machine.limit(ordinal, "GPU_PCI_SUBSYSTEM_ID"),
    }


@models("nvmlDeviceGetPciInfo_v3")
def bus_with_legacy(machine: Machine, handle: int) -> dict[str, Any]:
    info = bus(machine, handle)
    return info | {"busIdLegacy": info["busId"][4:]}


@models("nvmlDeviceGetMemoryInfo")
def memory(machine: Machine, handle: int) -> dict[str, int]:
    ordinal = index(machine, handle)
    total, free = machine.devices[ordinal].memory, machine.free_memory(ordinal)
    return {"total": total, "free": free, "used": total - free}


@models("nvmlDeviceGetMemoryInfo_v2")
def memory_with_reserve(machine: Machine, handle: int) -> dict[str, int]:
    return memory(machine, handle) | {"reserved": 0}


@models("nvmlDeviceGetComputeRunningProcesses_v2 nvmlDeviceGetComputeRunningProcesses_v3")
def processes(machine: Machine, handle: int) -> list[dict[str, int]]:
    ordinal = index(machine, handle)
    used = dict(machine.devices[ordinal].processes)
    contexts = [each for each in list(machine.things.values()) if isinstance(each, Context)]
    if any(each.is_alive and each.ordinal == ordinal for each in contexts):
        used[os.getpid()] = machine.memory.used[ordinal]
    no_instance = {"gpuInstanceId": 0xFFFFFFFF, "computeInstanceId": 0xFFFFFFFF}
    return [{"pid": pid, "usedGpuMemory": size} | no_instance for pid, size in used.items()]


def _reading(names: str, read: Callable[..., Any]) -> None:
    """`read` gets the device and the function's other inputs."""

    def model(machine: Machine, handle: int, *inputs: int) -> Any:
        value = read(machine.devices[index(machine, handle)], *inputs)
        parts = value.values() if isinstance(value, dict) else [value]
        require(None not in parts, "", _NOT_SUPPORTED)
        return value

    models(" ".join(f"nvmlDeviceGet{each}" for each in names.split()))(model)


def _architecture(device: Device) -> int:
    capability = tuple(device.compute_capability)
    return max((n for first, n in _ARCHITECTURES.items() if first <= capability), default=2)


def _clock(device: Device, kind: int, *_: int) -> int | None:
    return device.memory_clock if kind == _MEMORY_CLOCK else device.clock


_reading("Name", lambda device: device.name)
_reading("CudaComputeCapability", lambda device: tuple(device.compute_capability))
_reading("Architecture", _architecture)
_reading("Temperature", lambda device, _: device.temperature)
_reading("TemperatureV", lambda device: {"temperature": device.temperature})
_reading("PowerUsage", lambda device: device.power)
_reading("EnforcedPowerLimit PowerManagementLimit", lambda device: device.power_limit)
_reading("TotalEnergyConsumption", lambda device: device.energy)
_reading("UtilizationRates", lambda d: {"gpu": d.utilization, "memory": d.memory_utilization})
_reading("FanSpeed FanSpeed_v2", lambda device, *_: device.fan_speed)
_reading("MigMode", lambda _: (0, 0))
_reading("ComputeMode", lambda _: 0)
_reading("NumFans", lambda device: int(device.fan_speed is not None))
_reading("ClockInfo MaxClockInfo Clock", _clock)
_reading("PerformanceState PowerState", lambda device: device.performance_state)
_reading("GraphicsRunningProcesses_v2 GraphicsRunningProcesses_v3", lambda _: [])
