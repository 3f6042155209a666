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

_WALL_TIME = Difference(
    "NVIDIA passes an address, where the driver overwrites the value itself",
    f"cuModuleLoadDataEx cuLinkCreate cuLinkAddData cuLinkAddFile {_LIBRARY_LOADERS}",
    "WALL_TIME",
)
# Further ones, by the major and minor version of NVIDIA's release.
RELEASE_DIFFERENCES = {
    "12.9": [
        _WALL_TIME,
        Difference(
            "NVIDIA drops the output that explains the failure",
            "cuMemcpyBatchAsync cuMemcpy3DBatchAsync",
            cases="failure",
            facts="returned failIdx",
        ),
    ],
    "13.5": [
        _WALL_TIME,
        Difference("NVIDIA crashes when given no room", "cuDeviceGetCliqueInfo", "empty lists"),
        Difference(
            "NVIDIA trims this list to the count; ours keeps the room, as both do elsewhere",
            "cuDeviceGetCliqueInfo",
            cases="spare room",
            facts="returned cliqueInfo",
        ),
        Difference(
            "NVIDIA sets dsts and srcs only through a method of its own",
            "cuGraphAddNode cuGraphAddNode_v3 cuGraphNodeSetParams cuGraphNodeSetParams_v2 "
            "cuGraphExecNodeSetParams",
            "memcpyBatch",
        ),
    ],
}

# Facts of NVIDIA's surface that ours lacks on purpose, by pattern.
SURFACE_DIFFERENCES = {
    r"cudaBindings(Driver|Runtime)Global\b": "NVIDIA's own register of callbacks, with no use",
    r"\w+\.dstActBytes[ .]": "it points into device memory, which NVIDIA's view would read",
}
_IN_LATE_RELEASES = {
    "CUDA_EGL_INFINITE_TIMEOUT": "ours stays -1, as in NVIDIA's 13.0; calls take both",
    "destroy parameter 0$": "in nvfatbin, ours has the header's name, handle_indirect",
}
RELEASE_SURFACE_DIFFERENCES = {
    "12.9": {
        **_IN_LATE_RELEASES,
        "RESOURCE_ABI_EXTERNAL_BYTES": "NVIDIA's value is not the header's",
        "capsule cudaMemcpyBatchAsync$": "NVIDIA adds a const that the header lacks",
        r"get_linked_ltoir|llvm_version|add_tile_ir"
        r"|capsule (nvJitLinkGetLinkedLTOIR|nvvmLLVMVersion|nvFatbinAddTileIR)"
        r"|Result\.ERROR_(NULL_INPUT|INCOMPATIBLE_OPTIONS|INCORRECT_INPUT_TYPE|ARCH_MISMATCH"
        r"|OUTDATED_LIBRARY|MISSING_FATBIN|UN\w+ED_ARCH|LTO_NOT_ENABLED)$": "new in CUDA 13",
    },
    "13.5": {
        **_IN_LATE_RELEASES,
        r"[\w.]+\.set_dsts_srcs$": "no part of the headers: set the two lists",
        r"cudaKernelNodeParamsV2(\(\)|\.\w+(\.\w)? is stored)": "our dim3 always starts at 1",
        r"capsule (cuCtxCreate_v[23]|cuStreamGetCaptureInfo_v2)$": "retired from the headers",
        "envvar_bool": "NVIDIA's own helper, which has nothing to do with CUDA",
    },
}


def line_of(release: str) -> str:
    """13.5 for 13.5.1."""
    return ".".join(release.split(".")[:2])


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
