"""What a test can set of one device."""

from dataclasses import dataclass, field

from ..driver import CUdevice_attribute
from . import _h100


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

    def __post_init__(self) -> None:
        if not isinstance(self.memory, int) or self.memory < 0:
            raise ValueError(f"memory: expected a number of bytes, got {self.memory!r}")
        match self.compute_capability:
            case (int(), int()):
                pass
            case other:
                raise ValueError(f"compute_capability: expected a pair as (9, 0), got {other!r}")
        self.attributes = {CUdevice_attribute(key): n for key, n in self.attributes.items()}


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
