"""cudaDeviceProp, most of whose fields are attributes under other names."""

import re
from typing import Any

from ...driver import CUdevice_attribute
from .._c_values import Kind
from .._machine import Machine
from .devices import uuid
from .registry import models

# The rest differ only in their case and their underscores.
_RENAMED = {
    "accessPolicyMaxWindowSize": "MAX_ACCESS_POLICY_WINDOW_SIZE",
    "isMultiGpuBoard": "MULTI_GPU_BOARD",
    "deviceNumaConfig": "NUMA_CONFIG",
    "deviceNumaId": "NUMA_ID",
    "hostRegisterReadOnlySupported": "READ_ONLY_HOST_REGISTER_SUPPORTED",
    "major": "COMPUTE_CAPABILITY_MAJOR",
    "minor": "COMPUTE_CAPABILITY_MINOR",
    "maxGridSize": "MAX_GRID_DIM_[XYZ]",
    "maxThreadsDim": "MAX_BLOCK_DIM_[XYZ]",
    "memPitch": "MAX_PITCH",
    "memoryBusWidth": "GLOBAL_MEMORY_BUS_WIDTH",
    "memoryPoolSupportedHandleTypes": "MEMPOOL_SUPPORTED_HANDLE_TYPES",
    "persistingL2CacheMaxSize": "MAX_PERSISTING_L2_CACHE_SIZE",
    "regsPerBlock": "MAX_REGISTERS_PER_BLOCK",
    "regsPerMultiprocessor": "MAX_REGISTERS_PER_MULTIPROCESSOR",
    "reservedSharedMemPerBlock": "RESERVED_SHARED_MEMORY_PER_BLOCK",
    "sharedMemPerBlock": "MAX_SHARED_MEMORY_PER_BLOCK",
    "sharedMemPerBlockOptin": "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN",
    "sharedMemPerMultiprocessor": "MAX_SHARED_MEMORY_PER_MULTIPROCESSOR",
    "totalConstMem": "TOTAL_CONSTANT_MEMORY",
    "deviceOverlap": "GPU_OVERLAP",
    "kernelExecTimeoutEnabled": "KERNEL_EXEC_TIMEOUT",
}
_EXTENT = "(WIDTH|HEIGHT|DEPTH|LAYERS|PITCH)"


def _pattern(field: str) -> str:
    """It matches the field's attributes, which have no underscores here."""
    if image := re.fullmatch("max((?:Texture|Surface).*?)(Alt)?", field):
        kind = image[1].replace("Mipmap", "Mipmapped").upper()
        return f"MAXIMUM{kind}{_EXTENT}{'ALTERNATE' * bool(image[2])}"
    return _RENAMED.get(field, field).upper().replace("_", "")


@models("cudaGetDeviceProperties")
def properties(machine: Machine, ordinal: int) -> dict[str, Any]:
    device, types = machine.device(ordinal), machine.thread.library.types
    names = [each.name.removeprefix("CU_DEVICE_ATTRIBUTE_") for each in CUdevice_attribute]
    struct, values = types.named("cudaDeviceProp"), dict[str, Any]()
    for field in types.members(struct.first, struct.length):
        matches = re.compile(_pattern(field.name)).fullmatch
        found = [machine.limit(ordinal, each) for each in names if matches(each.replace("_", ""))]
        if types[field.type].kind == Kind.ARRAY:
            values[field.name] = found + [0] * types[field.type].length
        else:
            values[field.name] = found[0] if found else 0
    own = {"name": device.name, "uuid": uuid(machine, ordinal), "totalGlobalMem": device.memory}
    return values | own
