"""What a test can set of one device."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..driver import CUdevice_attribute
from . import _h100


def _are_counts(*values: object) -> bool:
    return all(isinstance(each, int) and 0 <= each < 2**64 for each in values)


_Kind = tuple[str, Callable[[Any], bool]]
_READING: _Kind = "a whole number or None", lambda n: n is None or _are_counts(n)
_KINDS: dict[str, _Kind] = {
    "name": ("a str", lambda name: isinstance(name, str)),
    "memory": ("a number of bytes", _are_counts),
    "compute_capability": (
        "a pair such as (9, 0)",
        lambda pair: isinstance(pair, tuple | list) and len(pair) == 2 and _are_counts(*pair),
    ),
    "attributes": (
        "a dict by CUdevice_attribute",
        lambda given: isinstance(given, dict) and _are_counts(*given),
    ),
    "processes": (
        "a dict of bytes by process ID",
        lambda given: isinstance(given, dict) and _are_counts(*given, *given.values()),
    ),
}


@dataclass(slots=True, kw_only=True)
class Device:
    """An H100, unless set otherwise. A test may change any of this while the program runs.

    `attributes` overrides what the driver tells of it, by CUdevice_attribute. The fields from
    `temperature` on are NVML's readings, in its units, and None is one that is not supported.
    `processes` has the bytes of memory that each other process uses, by its ID.
    """

    name: str = _h100.NAME
    memory: int = _h100.MEMORY
    compute_capability: tuple[int, int] = (9, 0)
    attributes: dict[CUdevice_attribute, int] = field(default_factory=dict)
    processes: dict[int, int] = field(default_factory=dict)
    temperature: int | None = 35  # °C
    power: int | None = 70_000  # mW
    power_limit: int | None = 700_000
    energy: int | None = 0  # mJ
    utilization: int | None = 0  # %
    memory_utilization: int | None = 0
    fan_speed: int | None = None
    clock: int | None = 1980  # MHz
    memory_clock: int | None = 2619
    performance_state: int | None = 0

    def __setattr__(self, name: str, value: Any) -> None:
        wanted, is_valid = _KINDS.get(name, _READING)
        if not is_valid(value):
            raise ValueError(f"{name}: expected {wanted}, got {value!r}")
        object.__setattr__(self, name, value)


def attribute_of(device: Device, ordinal: int, name: str) -> int | None:
    """`name` is that of a CUdevice_attribute, with no prefix."""
    for key, value in device.attributes.items():
        if CUdevice_attribute(key).name == f"CU_DEVICE_ATTRIBUTE_{name}":
            return value
    own = {
        "COMPUTE_CAPABILITY_MAJOR": device.compute_capability[0],
        "COMPUTE_CAPABILITY_MINOR": device.compute_capability[1],
        "PCI_DOMAIN_ID": 0,
        "PCI_BUS_ID": ordinal + 1,
        "PCI_DEVICE_ID": 0,
    }
    return own.get(name, _h100.ATTRIBUTES.get(name))


def uuid_of(ordinal: int) -> bytes:
    return b"cuda-bindgen" + ordinal.to_bytes(4, "big")


def bus_of(ordinal: int) -> str:
    """Its place on the PCI bus, after the domain."""
    return f"{ordinal + 1:02X}:00.0"


def is_on_bus(ordinal: int, text: str | None) -> bool:
    """Whether the text names its place, with or without the domain."""
    return bool(re.fullmatch(f"(0+:)?{bus_of(ordinal)}", text or "", re.IGNORECASE))
