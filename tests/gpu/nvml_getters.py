"""Calls each NVML function that only reads, and reports what it gave: nvml_getters.py."""

import ctypes
import inspect
import json
import re

from cuda.bindings import nvml

from parity.calls import in_child
from parity.raising import leaves

# Nothing else may be called: the GPU is shared. No other parameter is known to be harmless.
READS = re.compile(r"(device|system)_(get|is|on_same)_\w+|get_\w+|unit_get_count|gpm_query_\w+")
_DEVICES = ("device", "device1", "device2")
_VALUES = {"values": [1, 2, 11, 83, 185], "cpu_set_size": 4, "node_set_size": 4}
_ZEROS = (
    "api_type capability cause clock_id clock_type counter counter_type cpu_number "
    "encoder_query_type error_type fan id index last_seen_time_stamp level link location_type mode "
    "object p2p_index perf_policy_type profile profile_id pstate scope sensorType sensor_index "
    "sensor_type threshold_type type vgpu_type_id"
)


def arguments_for(function, device: int, name: str) -> list | None:
    known = dict.fromkeys(_ZEROS.split(), 0) | dict.fromkeys(_DEVICES, device) | _VALUES
    known["pid"] = 1
    if name == "device_get_supported_graphics_clocks":
        known["memory_clock_m_hz"] = nvml.device_get_supported_memory_clocks(device)[0]
    known["uuid"] = nvml.device_get_uuid(device)
    if name == "device_get_handle_by_uuidv":
        known |= {"type": nvml.UUIDType.ASCII, "uuid": known["uuid"].encode()}
    if name == "device_get_handle_by_serial":
        known["serial"] = nvml.device_get_serial(device)
    known["pci_bus_id"] = nvml.device_get_pci_info_v3(device).bus_id
    parameters = inspect.signature(function).parameters.values()
    required = [each.name for each in parameters if each.default is each.empty]
    return [known[each] for each in required] if set(required) <= known.keys() else None


def call(name: str) -> dict:
    nvml.init_v2()
    device = nvml.device_get_handle_by_index_v2(0)
    function = getattr(nvml, name)
    try:
        arguments = arguments_for(function, device, name)
        if arguments is None:
            return {"left out": "it needs an argument that cannot be made up"}
        # Handles are addresses, which differ from one process to the next.
        found = leaves("result", function(*arguments))
        return {fact: str(value).replace(str(device), "device") for fact, value in found}
    except (nvml.NvmlError, RuntimeError) as error:
        return {"raised": f"{type(error).__name__} {getattr(error, 'status', '')}"}


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def beside_pynvml(name: str) -> dict:
    """Each number that pynvml gives for the same call, as [ours, theirs]."""
    import pynvml

    nvml.init_v2()
    pynvml.nvmlInit()
    device, function = nvml.device_get_handle_by_index_v2(0), getattr(nvml, name)
    arguments = arguments_for(function, device, name)
    peer = {_plain(each): getattr(pynvml, each) for each in dir(pynvml)}["nvml" + _plain(name)]
    given = [pynvml.nvmlDeviceGetHandleByIndex(0), *arguments[1:]]
    if name == "device_get_gpu_fabric_info":  # It fills the caller's struct.
        theirs = pynvml.c_nvmlGpuFabricInfo_t()
        peer(*given, ctypes.byref(theirs))
    else:
        theirs = peer(*given)
    ours = function(*arguments)
    if isinstance(theirs, int):
        return {"result": [ours, theirs]}
    fields = {_plain(field): getattr(theirs, field) for field, *_ in theirs._fields_}
    shared = {field: fields.get(_plain(field)) for field in dir(ours)}
    return {f: [getattr(ours, f), value] for f, value in shared.items() if isinstance(value, int)}


def main() -> dict:
    names = [name for name in dir(nvml) if READS.fullmatch(name) and not name.endswith("_dtype")]
    return {name: in_child(lambda name=name: call(name)) or {"crashed": True} for name in names}


if __name__ == "__main__":
    print(json.dumps(main()))
