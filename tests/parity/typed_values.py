"""Arguments for the void* whose type depends on an enum: attributes, and JIT and library options.

The patterns match names in lower case without underscores, so they serve the runtime too.
"""

import re

from fakes.memory import type_named
from parity.sampler import Argument, Sampler, points_to
from parity.values import Form, Pointee, to_python

# For each enum, the C type that goes with each member. The first match wins.
_ATTRIBUTE_TYPES = {
    "pointerattribute": {
        "context$": "CUcontext",
        "devicepointer|startaddr|baseaddr": "CUdeviceptr",
        "hostpointer": "void*",
        "p2ptokens": "CUDA_POINTER_ATTRIBUTE_P2P_TOKENS",
        "mempoolhandle": "CUmemoryPool",
        "id$|size$": "unsigned long long",
        "ordinal": "int",
        "syncmemops|attributeis|mapped": "switch",
        "": "small",
    },
    "mempoolattr": {"threshold|current|high|size": "cuuint64_t", "reuse": "switch", "": "small"},
    "graphmemattr": {"": "cuuint64_t"},
    "memrangeattr": {"accessedby": "devices", "type$": "small", "": "int"},
    "coredumpsettings": {"file|pipe": "path", "flags": "small", "": "bool"},
    "allocationhandletype": {"fabric": "fabric", "win32$": "void*", "": "small"},
    "endpointipchandletype": {"": "CUlogicalEndpointFabricHandle"},
    "memrangehandletype": {"": "small"},
}
_SENTINELS = re.compile("(max|none|numoptions)$")

# Options, values and count.
_OPTION_LISTS = [
    ("options", "optionValues", "numOptions"),
    ("jitOptions", "jitOptionsValues", "numJitOptions"),
    ("libraryOptions", "libraryOptionValues", "numLibraryOptions"),
]
_OPTION_ENUMS = {
    "jittarget": ("CUjit_target",),
    "fallbackstrategy": ("CUjit_fallback", "cudaJit_Fallback"),
    "cachemode": ("CUjit_cacheMode", "cudaJit_CacheMode"),
}
_LOG_SIZE = 64


def typed_arguments(sampler: Sampler, parameters: dict, passed: set) -> dict[str, Argument]:
    """The arguments for those of a function's parameters that this module is about."""
    arguments = _attribute_arguments(sampler, parameters, passed)
    for options, values, count in _OPTION_LISTS:
        if values in parameters:
            names = (options, values, count)
            arguments |= zip(names, _options(sampler, parameters[options]["to"]), strict=True)
    return arguments


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def _look_up(table: dict, name: str):
    return next((item for pattern, item in table.items() if re.search(pattern, _plain(name))), None)


def _members(sampler: Sampler, enum: dict) -> dict[str, int]:
    members = sampler.model["enums"][enum["enum"]]
    return {name: value for name, value in members.items() if not _SENTINELS.search(_plain(name))}


def _attribute_arguments(sampler: Sampler, parameters: dict, passed: set) -> dict[str, Argument]:
    enums = {name: t.get("to", t) for name, t in parameters.items() if "enum" in t.get("to", t)}
    key = next((n for n, t in enums.items() if _look_up(_ATTRIBUTE_TYPES, t["enum"])), None)
    untyped = [name for name, t in parameters.items() if points_to(t, "void") and name != "devPtr"]
    value = "data" if "data" in parameters else next(iter(untyped), None)
    # Importing a shareable handle takes an ordinary void*.
    if not key or not value or (value in passed and "handletype" in _plain(key)):
        return {}

    types, members = _look_up(_ATTRIBUTE_TYPES, enums[key]["enum"]), _members(sampler, enums[key])
    chosen = sampler.choose(*members)
    if "numAttributes" in parameters:
        names = [chosen, next(iter(members))]
        samples = [_attribute(sampler, _look_up(types, name)) for name in names]
        return {
            key: Argument([members[name] for name in names]),
            value: Argument(written=samples, returned=samples),
            "numAttributes": Argument(len(names)),
            "dataSizes": Argument([4 * len(sample.items) for sample in samples]),
        }

    sample = _attribute(sampler, _look_up(types, chosen))
    arguments = {key: Argument(members[chosen])}
    if isinstance(sample, bytes):
        sent, written = Form(sample, sample + b"\0"), sample + b"\0"
        size = len(sample) if value in passed else 1024
    else:
        sent, written = sample, sample
        size = type_named(sampler.model, sample.cast)["size"] * len(sample.items)
    if "size" in parameters and "size" not in passed:
        arguments["size"] = Argument(Pointee(size))
    arguments["dataSize"] = Argument(size)
    arguments[value] = Argument(sent) if value in passed else Argument(None, written, sample)
    return arguments


def _attribute(sampler: Sampler, kind: str) -> Pointee | bytes:
    types = sampler.model["types"]
    match kind:
        case "path":
            return sampler.text(9)
        case "bool":
            return Pointee(True, "char")
        case "switch":
            return Pointee(True, "int")
        case "small":
            return Pointee(2, "int")
        case "devices":
            return Pointee([1, 4, -2], "int")
        case "fabric":
            kind = "CUmemFabricHandle" if "CUmemFabricHandle" in types else "cudaMemFabricHandle_t"
        case "cuuint64_t" if kind not in types:
            kind = "unsigned long long"
    return Pointee(sampler.value(type_named(sampler.model, kind), output=True), kind)


def _options(sampler: Sampler, enum: dict) -> tuple[Argument, Argument, Argument]:
    members = _members(sampler, enum)
    lists = {
        "two options": list(members)[:2],
        "no options": [],
        "logs with their sizes": [name for name in members if "logbuffer" in _plain(name)],
        **{name: [name] for name in members},
    }
    names = lists[sampler.choose(*lists)]
    forms = [_option(sampler, _plain(name)) for name in names]
    log = b"a log\0"
    is_log = [isinstance(form.python, bytearray) for form in forms]
    values = Argument(forms or Form([], None))  # With no options, NVIDIA passes any pointer.
    if any(is_log):
        values.written = [Pointee(list(log), "char") if item else None for item in is_log]
        values.afterwards = [log.ljust(_LOG_SIZE) if item else None for item in is_log]
    return Argument([members[name] for name in names]), values, Argument(len(names))


def _option(sampler: Sampler, name: str) -> Form:
    module, model = sampler.module, sampler.model
    if name.endswith("logbuffer"):
        return Form(bytearray(b" " * _LOG_SIZE), b" " * _LOG_SIZE)
    if name.endswith("names"):
        names = [sampler.text(5), sampler.text(6)]
        return Form(names, Pointee([text + b"\0" for text in names], "char*"))
    if name.endswith("addresses"):
        addresses = sampler.values(type_named(model, "void*"), 2)
        return Form(addresses, Pointee(addresses, "void*"))
    if name.endswith("datatable"):
        table = "CUlibraryHostUniversalFunctionAndDataTable"
        table = (
            table if table in model["types"] else "cudalibrary" + table.removeprefix("CUlibrary")
        )
        sample = Pointee(sampler.value(type_named(model, table), output=True), table)
        return Form(to_python(module, model, {}, sample), sample)
    if enums := _look_up(_OPTION_ENUMS, name):
        enum = type_named(model, next(known for known in enums if known in model["types"]))
        number = sampler.number(enum)
        return Form(to_python(module, model, enum, number), number)
    number = _LOG_SIZE if name.endswith("sizebytes") else 2 if name.endswith("count") else len(name)
    return Form(number, number)
