"""Where our driver module differs from NVIDIA's on purpose, and what cannot be compared."""

import re
from dataclasses import dataclass

# The release that has all of these. Others may have fixed some.
OBSERVED_IN = "13.0.3"


@dataclass(frozen=True)
class Difference:
    reason: str
    functions: str  # Separated by spaces. docs/differences.md must name each.
    cases: str = ""  # A pattern for the names of the cases that may differ,
    facts: str = ""  # and one for the facts.

    def covers(self, function: str, case: str, fact: str) -> bool:
        matches = re.search(self.cases, case) and re.search(self.facts, fact)
        return function in self.functions.split() and bool(matches)


_POINTER_ATTRIBUTES = "cuPointerGetAttribute cuPointerGetAttributes cuPointerSetAttribute"
_LIBRARY_LOADERS = "cuLibraryLoadData cuLibraryLoadFromFile"

DIFFERENCES = [
    Difference("NVIDIA cuts the eight bytes at the first NUL", "cuDeviceGetLuid", facts="luid"),
    Difference(
        "NVIDIA takes one element for an array",
        "cuMemBatchDecompressAsync cuTexRefSetBorderColor cuTexRefGetBorderColor",
    ),
    Difference(
        "NVIDIA returns edge data that it has freed",
        "cuGraphGetEdges cuGraphNodeGetDependencies cuGraphNodeGetDependentNodes",
        facts=r"returned edgeData\[\d\]\.",
    ),
    Difference(
        "NVIDIA drops the output that explains the failure",
        "cuGraphExecUpdate",
        cases="failure",
        facts="returned resultInfo",
    ),
    Difference("NVIDIA takes the ordinal as unsigned", _POINTER_ATTRIBUTES, "DEVICE_ORDINAL"),
    Difference(
        "NVIDIA refuses these attributes",
        _POINTER_ATTRIBUTES,
        "MAPPING_SIZE|MAPPING_BASE_ADDR|MEMORY_BLOCK_ID|IS_HW_DECOMPRESS_CAPABLE",
    ),
    Difference(
        "NVIDIA refuses these attributes",
        "cuMemRangeGetAttribute cuMemRangeGetAttributes",
        "LOCATION_(TYPE|ID)",
    ),
    Difference(
        "NVIDIA refuses this attribute",
        "cuCoredumpGetAttribute cuCoredumpGetAttributeGlobal "
        "cuCoredumpSetAttribute cuCoredumpSetAttributeGlobal",
        "GENERATION_FLAGS",
    ),
    Difference(
        "NVIDIA refuses these options",
        f"cuModuleLoadDataEx cuLinkCreate cuLinkAddData cuLinkAddFile {_LIBRARY_LOADERS}",
        "NEW_SM3X_OPT|FAST_COMPILE|POSITION_INDEPENDENT_CODE|MAX_THREADS_PER_BLOCK"
        "|OVERRIDE_DIRECTIVE_VALUES",
    ),
    Difference(
        "NVIDIA passes garbage for an option that is a list", _LIBRARY_LOADERS, "_(NAMES|ADDRESSES)"
    ),
]

# Facts of NVIDIA's surface that ours lacks on purpose, by pattern.
SURFACE_DIFFERENCES = {
    r"cudaBindings(Driver|Runtime)Global\b": "NVIDIA's own register of callbacks, with no use",
    r"\w+\.dstActBytes[ .]": "it points into device memory, which NVIDIA's view would read",
}

# Functions of the headers that NVIDIA's package lacks, by pattern. Ours may have them, and is
# then checked against the arguments alone.
UNREACHABLE = {
    "cuGraphInstantiateWithFlags": "NVIDIA has it only as cuGraphInstantiate",
    "cu(da)?StreamGetCaptureInfo_v2": "in 12.x, NVIDIA has it only without the suffix",
    "cu(da)?ProfilerInitialize": "deprecated, and left out by NVIDIA",
    "cu(da)?GL(CtxCreate|Init|SetGLDevice|.*BufferObject.*)": "deprecated, and left out by NVIDIA",
}


def is_unreachable(function: str) -> bool:
    return any(re.fullmatch(pattern, function) for pattern in UNREACHABLE)
