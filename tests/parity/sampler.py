"""Makes distinct, non-zero samples for C types, and keeps track of the choices on the way."""

import ctypes
import itertools
import re
from collections.abc import Collection
from dataclasses import dataclass

from parity import kernel_arguments
from parity.values import Form

# Each count among parameters or fields, with the arrays that it counts if they are beside it.
_COUNTS = {
    "accessDescCount": "accessDescs",
    "count": "capabilities operations dsts srcs sizes dptrs desc descList map mapInfoList "
    "paramArray paramsArray cliqueInfo",
    "cudaDeviceCount": "pCudaDevices",
    "gpuPairsCount": "gpuPairs",
    "len": "device_arr",
    "nbGroups": "result groupParams",
    "nbResources": "resources",
    "numAttrs": "attrs attrsIdxs",
    "numDependencies": "dependencies pDependencies dependencyData from to edgeData",
    "numDependencies_out": "dependencies_out edgeData_out",
    "numDependentNodes": "dependentNodes edgeData",
    "numDevices": "launchParamsList",
    "numEdges": "from to edgeData",
    "numExecAffinityParams": "execAffinityParams",
    "numExtSems": "extSemArray paramsArray",
    "numFunctions": "functions",
    "numKernels": "kernels",
    "numNodes": "nodes",
    "numOps": "opList",
    "numParams": "paramsArray",
    "numPrefetchLocs": "prefetchLocs prefetchLocIdxs",
    "numRootNodes": "rootNodes",
    "pNumDependencies": "pDependencies edgeData",
    "pNumDependentNodes": "pDependentNodes edgeData",
    "pNumRootNodes": "pRootNodes",
}
_LENGTHS = {"two-item lists": 2, "one-item lists": 1, "empty lists": 0}

# Fields that NVIDIA hides, or that only CUDA may set.
_UNSET_FIELDS = re.compile(r"_|pad|reserved|phGraph_out|dstActBytes|nextResource")
# Fields that are lists with no count,
_UNCOUNTED_FIELDS = {"cigParams", "streamCigParams"}
# and those that take the address of an array, although they have one.
_ADDRESS_FIELDS = {"sizes", "attrsIdxs"}
_ADDRESS_FIELDS_OF = {"struct cudaMemcpyBatchNodeParams": ("dsts", "srcs")}

BUFFER_SIZE = 1 << 20


@dataclass
class Argument:
    """One C parameter's part in a call, as samples."""

    sent: object = None  # What C should get.
    written: object = None  # What the fake writes through it.
    returned: object = None  # What the call should return for it.
    afterwards: object = None  # What the object that was passed should hold after the call.


def is_handle(ctype: dict) -> bool:
    """A pointer with a name of its own, such as CUstream or CUhostFn."""
    return ctype["kind"] == "pointer" and bool(ctype.get("name"))


def points_to(ctype: dict, kind: str) -> bool:
    return ctype["kind"] == "pointer" and not is_handle(ctype) and ctype["to"]["kind"] == kind


class Sampler:
    """The source of one case's samples. The same choices give the same samples in any process."""

    def __init__(self, module, model: dict, choices: Collection[str]):
        self.module, self.model = module, model
        self.choices = choices
        self.offered: dict[str, None] = {}  # What could have been chosen instead, in order.
        self.kept: list[object] = []  # The owners of memory whose address is in a sample.
        self._serials = itertools.count(1)

    def choose(self, *options: str) -> str:
        """The option that this case asks for, or else the first."""
        self.offered |= dict.fromkeys(options[1:])
        return next((option for option in options if option in self.choices), options[0])

    def lengths(self, names: Collection[str]) -> dict[str, int]:
        """The length for each count and each counted array among these parameters or fields."""
        lengths = {}
        for count in (name for name in names if name in _COUNTS):
            if arrays := [array for array in _COUNTS[count].split() if array in names]:
                length = _LENGTHS[self.choose(*_LENGTHS)]
                # A second count differs from the first, or swapping them would go unnoticed.
                lengths |= dict.fromkeys([count, *arrays], length + (length > 1 and bool(lengths)))
        return lengths

    def number(self, ctype: dict) -> int | float:
        serial = next(self._serials)
        if "enum" in ctype:
            values = sorted(set(self.model["enums"][ctype["enum"]].values()) - {0}) or [0]
            return values[serial % len(values)]
        if ctype["kind"] == "float":
            return serial + 0.5
        if ctype["kind"] == "pointer":
            return 0x7A00_0000_0000 + 64 * serial
        # Any size, or product of three, must fit in a buffer. NVIDIA takes those two as unsigned.
        if "buffers" in self.choices or ctype["name"] in ("CUdevice", "EGLint"):
            return serial % 63 + 1
        # With the top bit set, a wrong width or sign shows.
        top = 1 << 8 * ctype["size"] - 1
        return serial % top + (-top if ctype["signed"] else top)

    def text(self, size: int) -> bytes:
        start = next(self._serials)
        return bytes(ord("a") + (start + index) % 26 for index in range(size))

    def value(self, ctype: dict, *, output: bool = False):
        """A sample of any type. An `output` is one that the fake can write."""
        if ctype["kind"] == "record":
            return self._record(ctype, output)
        if ctype["kind"] != "array":
            return self.number(ctype)
        if ctype["of"]["size"] == 1:
            return self.text(ctype["length"])
        return self.values(ctype["of"], ctype["length"], output=output)

    def values(self, ctype: dict, length: int, *, output: bool = False) -> list:
        return [self.value(ctype, output=output) for _ in range(length)]

    def memory(self, ctype: dict):
        """A sample for a void* that is passed in."""
        if self.choose("addresses", "buffers") == "addresses":
            return self.number(ctype)
        start = self.text(8)
        self.kept.append(bytearray(start.ljust(BUFFER_SIZE)))
        return Form(self.kept[-1], start)

    def keep(self, instance) -> int:
        """The address of a ctypes object, which now lives as long as the case."""
        self.kept.append(instance)
        return ctypes.addressof(instance)

    def _record(self, ctype: dict, output: bool) -> dict:
        fields = self.model["records"][ctype["record"]]["fields"]
        lengths = self.lengths(fields)
        overlapping = {}
        for name, field in fields.items():
            is_payload = len(fields) == 1 and field["type"].get("of", {}).get("size") == 1
            if is_payload or not _UNSET_FIELDS.match(name):
                overlapping.setdefault(field["offset"], []).append(f".{name}")
        sample = {}
        for members in overlapping.values():
            name = self.choose(*members)[1:]
            field = fields[name]["type"]
            if output:
                if name not in lengths and name not in _UNCOUNTED_FIELDS:
                    sample[name] = self.value(field, output=True)
            elif name == "type" and "memcpy" in fields:  # Ours checks the member that it names.
                members = self.model["enums"][field["enum"]]
                sample[name] = next(members[each] for each in members if "EMPTY" in each.upper())
            elif name in _ADDRESS_FIELDS or name in _ADDRESS_FIELDS_OF.get(ctype["record"], ()):
                sample[name] = self.number(field)
            elif name in lengths and field["kind"] == "int":
                sample[name] = lengths[name]
            elif name in lengths or name in _UNCOUNTED_FIELDS:
                sample[name] = self.values(field["to"], lengths.get(name, 1))
            elif name == "kernelParams":
                sample[name] = kernel_arguments.sample(self)
            else:
                sample[name] = self.memory(field) if points_to(field, "void") else self.value(field)
        return sample
