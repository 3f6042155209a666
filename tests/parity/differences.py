"""Where our package differs from NVIDIA's on purpose. An entry that no longer applies fails."""

import re
from dataclasses import dataclass

from support.system import IS_WINDOWS

# The release that has all that are listed for no particular one. Others may have fixed some.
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

_UNVERSIONED = (
    "nvmlDeviceSetClockOffsets nvmlDevicePowerSmoothingActivatePresetProfile "
    "nvmlDevicePowerSmoothingUpdatePresetProfileParam nvmlDevicePowerSmoothingSetState"
)
# In the libraries that raise. Each release that has the function must show the difference.
RAISING_DIFFERENCES = [
    Difference(
        "Our message ends with the log",
        "nvJitLinkAddData nvJitLinkAddFile nvJitLinkComplete nvvmCompileProgram nvvmVerifyProgram",
        "failure",
        "^message$",
    ),
    Difference("NVIDIA leaves the version unset", _UNVERSIONED, facts=r"\.version$"),
    Difference("NVIDIA gives C one byte for the text", "nvmlDeviceGetGspFirmwareVersion"),
    Difference(
        "NVIDIA first asks with NULL, which the header refuses",
        "nvmlSystemGetHicVersion nvmlUnitGetDevices nvmlDeviceGetRetiredPages "
        "nvmlDeviceGetRetiredPages_v2 nvmlDeviceGetSupportedGraphicsClocks nvmlVgpuTypeGetClass "
        "nvmlVgpuInstanceGetGpuPciId",
        facts=r"^C calls|^call 2 |^call 1 (\w*[cC]ount|size|length|hwbcEntries|devices|addresses"
        r"|timestamps|clocksMHz|vgpuTypeClass|vgpuPciId)$",
    ),
    Difference(
        "NVIDIA takes opaque bytes for text",
        "nvmlVgpuInstanceGetMetadata nvmlDeviceGetVgpuMetadata",
        facts="opaque_data$",
    ),
    Difference("NVIDIA makes no room for the records", "nvmlSystemGetCPER_v1"),
    Difference(
        "NVIDIA shows only the first clique", "nvmlDeviceGetGpuFabricInfo_v4", "", "cliques"
    ),
    Difference("NVIDIA keeps what follows the NUL", "nvmlVgpuTypeGetName", facts="^result$"),
    Difference(
        "NVIDIA drops an argument",
        "nvmlDeviceSetNvLinkDeviceLowPowerThreshold nvmlDeviceGetVgpuTypeSupportedPlacements",
        facts="lost arguments|result",
    ),
    Difference(
        "NVIDIA asks again for no data", "nvmlEventSetGetContextData_v1", "empty", "call 2|C calls"
    ),
    Difference(
        "Ours presets each item's status, as both do for a query",
        "nvmlDeviceClearFieldValues",
        facts="values$",
    ),
    Difference(
        "NVIDIA returns the negated status",
        "cuFileRead cuFileWrite cuFileReadv cuFileWritev",
        "failure",
    ),
    Difference("NVIDIA drops the count", "cuFileUseCount", facts="result"),
]

# Patterns for the lines of test_objects.py.
OBJECT_DIFFERENCES = {
    "NVIDIA's step is the process crashed": "it frees a list that another object still shows",
    "a list seen through _ptr": "NVIDIA keeps a list's length in the object that it was given to",
    r"copy \w+NodeParams\.\w+, a list": "likewise, so a copy of a struct loses its lists",
    r"cudaDeviceProp\.name: ": "NVIDIA reads on where the text has no NUL",
}
_ITEMS_ARE_COPIES = {r"set \S+\[0\]\.": "a list's items stay views, as in NVIDIA's 13.0"}
RELEASE_OBJECT_DIFFERENCES = {
    "12.9": _ITEMS_ARE_COPIES,
    "13.5": {
        **_ITEMS_ARE_COPIES,
        r"view through _ptr: .*(?i:batch_?node_?params)": "ours shows no list through _ptr",
        r"Dim\.[xyz]: NVIDIA has 0, ours 1\b": "our dim3 always starts at 1",
    },
}

# Modules of NVIDIA's that ours lacks, and facts of the others, by pattern.
ABSENT_MODULES = {
    r"_lib(\..*)?": "Cython's declarations for NVIDIA's own build",
    r"utils\._\w+": "our utils is one module",
    r"_bindings\.cyruntime(_ptds)?": "one loader serves both kinds of default stream",
}
SURFACE_DIFFERENCES = {
    "pyCUresult": "a name under which NVIDIA's cufile imports the driver's enum",
    r"cudaBindings(Driver|Runtime)Global\b": "NVIDIA's own register of callbacks, with no use",
    r"\w+\.dstActBytes[ .]": "it points into device memory, which NVIDIA's view would read",
}
_IN_LATE_RELEASES = {
    "CUDA_EGL_INFINITE_TIMEOUT": "ours stays -1, as in NVIDIA's 13.0; calls take both",
    r"(Gpu|Compute)InstanceProfile(\.PROFILE_COUNT|\(\d+\))$": "NVIDIA's count is stale",
    r"DeviceVgpuCapability(\.\w*COUNT|\(\d+\))$": "NVIDIA's count is stale",
    "NVLINK_MAX_LINKS": "NVIDIA's value is stale",
    r"\w+\.opaque_data( reads as)?$": "NVIDIA's is text, which a NUL cuts",
    r"GetCPER_v1\.buffer ": "ours is the data, and NVIDIA's an address that is always 0",
    r"NvlinkTelemetrySample_v1\.samples ": "likewise",
    r"GpuFabricClique_v1( is an array|\.from_ptr)|GpuFabricInfo_v4\.cliques ": "there are several",
}
if not IS_WINDOWS:
    _IN_LATE_RELEASES |= {
        r"\w+\.compatibility_limit_code$": "NVIDIA's is signed, so it never equals LIMIT_OTHER",
        r"[\w.]+\.ul_val$": "NVIDIA's has half the bytes",
    }
RELEASE_ABSENT_MODULES = {
    "12.9": {
        r"_test_helpers(\.\w+)?": "for NVIDIA's own tests",
        r"_internal\.runtime_ptds": "one loader serves both kinds of default stream",
    },
    "13.5": {
        r"_v2\.driver": "private, and no client uses it",
        r"_internal\.runtime_ptds": "one loader serves both kinds of default stream",
    },
}
RELEASE_SURFACE_DIFFERENCES = {
    "13.0": {
        r"cufile: StatsLevel\d\.\w+ reads as|get_bar_size_in_kb parameter": "as in its newest",
        r"cufile: \S+ (starts as|is stored at)": "NVIDIA's structs start as garbage",
        r"cufile: \S+ (shows its name|formats as)|PerGpuStats( is|\.from_ptr)": "as in its newest",
    },
    "12.9": {
        **_IN_LATE_RELEASES,
        "RESOURCE_ABI_EXTERNAL_BYTES": "NVIDIA's value is not the header's",
        r"Result(\.ERROR_(NULL_INPUT|INCOMPATIBLE_OPTIONS|INCORRECT_INPUT_TYPE|ARCH_MISMATCH"
        r"|OUTDATED_LIBRARY|MISSING_FATBIN|UN\w+ED_ARCH"
        r"|LTO_NOT_ENABLED)|\(1\d\))$": "new in CUDA 13",
    },
    "13.5": {
        **_IN_LATE_RELEASES,
        r"cudla: \w+\.(dev_ptrs|\w+put_tensor) reads as": "ours is an empty list",
        r"cudaKernelNodeParamsV2(\(\)|\.\w+(\.\w)? is stored)": "our dim3 always starts at 1",
    },
}


def line_of(release: str) -> str:
    """13.5 for 13.5.1."""
    return ".".join(release.split(".")[:2])


# Functions of the headers that NVIDIA's driver module lacks, by pattern. Ours are checked against
# their arguments alone.
UNREACHABLE = {
    "cuGraphInstantiateWithFlags": "NVIDIA has it only as cuGraphInstantiate",
    "cuProfilerInitialize": "deprecated, and left out by NVIDIA",
    "cuGL(CtxCreate|Init|.*BufferObject.*)": "deprecated, and left out by NVIDIA",
}
if IS_WINDOWS:
    UNREACHABLE["cuWGLGetDevice"] = "left out by NVIDIA"
RELEASE_UNREACHABLE = {
    "12.9": {"cuStreamGetCaptureInfo_v2": "NVIDIA has it only without the suffix"}
}


def listed_for(release: str, common, by_release: dict) -> tuple[list, list]:
    """The entries that a release may show, and those of them that it must."""
    own = list(by_release.get(line_of(release), ()))
    return [*common, *own], [*common, *own] if release == OBSERVED_IN else own
