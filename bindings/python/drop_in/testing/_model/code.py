"""Modules, libraries and their kernels. One handle serves as both a CUkernel and a CUfunction."""

import ctypes
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..._internal import _signature
from ..._internal._reasons import nothing_named
from ...driver import CUfunction_attribute, CUjit_option, CUresult
from .. import _cubin, _handles
from .._c_values import Pointer, encoded
from .._errors import NOT_FOUND, Refusal, require
from .._machine import Machine, process
from .contexts import current_device
from .registry import models

_PROBE = "cuda_bindings_type_of"  # What Kernel.compile leaves in its code.
_SETTINGS = {
    "PREFERRED_SHARED_MEMORY_CARVEOUT": -1,
    "NON_PORTABLE_CLUSTER_SIZE_ALLOWED": 0,
    "CLUSTER_SCHEDULING_POLICY_PREFERENCE": 0,
}


@dataclass(eq=False)
class Module:
    cubin: _cubin.Cubin
    handle: int = field(default_factory=_handles.new_lasting)
    kernels: dict[str, int] = field(default_factory=dict)


@dataclass
class Kernel:
    module: Module
    entry: _cubin.Entry
    name: str
    parameters: list[_signature.Parsed] | None
    settings: dict[str, int] = field(default_factory=dict)

    def most_warps(self, registers: int) -> int:
        """Registers go to warps in blocks of 256, and warps to the device in fours."""
        return registers // (-(-max(self.entry.registers, 1) * 32 // 256) * 256) // 4 * 4

    def attributes(self, machine: Machine, ordinal: int) -> dict[str, int]:
        entry, cubin = self.entry, self.module.cubin
        by_registers = 32 * self.most_warps(machine.limit(ordinal, "MAX_REGISTERS_PER_BLOCK"))
        most = machine.limit(ordinal, "MAX_THREADS_PER_BLOCK")
        unasked = machine.limit(ordinal, "MAX_SHARED_MEMORY_PER_BLOCK") - entry.shared
        return _SETTINGS | {
            "MAX_THREADS_PER_BLOCK": min(most, by_registers, entry.launch_bound or most),
            "SHARED_SIZE_BYTES": entry.shared,
            "CONST_SIZE_BYTES": cubin.constant_size,
            "LOCAL_SIZE_BYTES": entry.local,
            "NUM_REGS": entry.registers,
            "BINARY_VERSION": cubin.architecture,
            "PTX_VERSION": cubin.architecture,
            "CACHE_MODE_CA": 0,
            "MAX_DYNAMIC_SHARED_SIZE_BYTES": unasked,
            **self.settings,
        }


def require_runnable(machine: Machine, cubin: _cubin.Cubin, ordinal: int) -> None:
    major, minor = machine.devices[ordinal].compute_capability
    reason = f"The code is for sm_{cubin.architecture}, and the device is sm_{major}{minor}."
    fits = 10 * major <= cubin.architecture <= 10 * major + minor
    require(fits, reason, CUresult.CUDA_ERROR_NO_BINARY_FOR_GPU)


def _load(machine: Machine, image: bytes) -> int:
    major, minor = machine.device(current_device(machine)).compute_capability
    module = Module(_cubin.read(image, 10 * major + minor))
    demangle = machine.thread.library.thunks.demangle
    probes = [demangle(name) for name in module.cubin.variables if _PROBE in name]
    probed = _signature.in_probe(probes[0]) if probes else None
    for symbol, entry in module.cubin.kernels.items():
        spelled = re.sub(r"\[abi:[^]]*]", "", demangle(symbol))  # numba adds such tags.
        name, types = _signature.parse_function(spelled) if "(" in spelled else (symbol, None)
        types = types if probed is None else _signature.parse(probed)
        module.kernels[symbol] = _handles.new_lasting()
        process.code[module.kernels[symbol]] = Kernel(module, entry, name, types)
    process.code[module.handle] = module
    return module.handle


def _file(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except (OSError, TypeError) as error:
        raise Refusal(CUresult.CUDA_ERROR_FILE_NOT_FOUND, str(error)) from None


def _load_module(machine: Machine, image: bytes) -> int:
    ordinal = machine.context().ordinal
    handle = _load(machine, image)
    try:
        require_runnable(machine, machine.find(handle, Module).cubin, ordinal)
    except Refusal:
        unload(machine, handle)
        raise
    return handle


@models("cuModuleLoadData cuModuleLoadFatBinary")
def load_module(machine: Machine, image: int) -> int:
    return _load_module(machine, _cubin.image_at(image))


@models("cuModuleLoad")
def load_module_file(machine: Machine, path: str) -> int:
    return _load_module(machine, _file(path))


@models("cuModuleLoadDataEx")
def load_with_log(machine: Machine, image: int, _: int, keys: list[int], values: Pointer) -> int:
    try:
        return load_module(machine, image)
    except _cubin.CompileError as error:
        options = {key: values[index] for index, key in enumerate(keys)}
        room = options.get(CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 0) & 0xFFFFFFFF
        if room and (buffer := options.get(CUjit_option.CU_JIT_ERROR_LOG_BUFFER)):
            log = encoded(error.log)[: room - 1] + b"\0"
            ctypes.memmove(buffer, log, len(log))
        raise


@models("cuLibraryLoadData cudaLibraryLoadData")
def load_library(machine: Machine, image: int, *_: Any) -> int:
    return _load(machine, _cubin.image_at(image))


@models("cuLibraryLoadFromFile cudaLibraryLoadFromFile")
def load_library_file(machine: Machine, path: str, *_: Any) -> int:
    return _load(machine, _file(path))


@models("cuModuleUnload cuLibraryUnload cudaLibraryUnload")
def unload(machine: Machine, handle: int) -> None:
    module = machine.find(handle, Module)
    for each in (handle, *module.kernels.values()):
        del process.code[each]
    for key in [key for key in machine.variables if key[0] is module]:
        machine.memory.remove(machine.variables.pop(key))


@models("cuModuleGetFunction cuLibraryGetKernel cudaLibraryGetKernel")
def kernel_named(machine: Machine, handle: int, symbol: str) -> int:
    kernels = machine.find(handle, Module).kernels
    require(symbol in kernels, nothing_named(symbol), NOT_FOUND)
    return kernels[symbol]


@models("cuModuleEnumerateFunctions cuLibraryEnumerateKernels cudaLibraryEnumerateKernels")
def all_kernels(machine: Machine, handle: int) -> list[int]:
    return list(machine.find(handle, Module).kernels.values())


@models("cuModuleGetFunctionCount cuLibraryGetKernelCount cudaLibraryGetKernelCount")
def kernel_count(machine: Machine, handle: int) -> int:
    return len(all_kernels(machine, handle))


@models("cuModuleGetGlobal cuLibraryGetGlobal cuLibraryGetManaged")
@models("cudaLibraryGetGlobal cudaLibraryGetManaged")
def variable(machine: Machine, handle: int, name: str) -> tuple[int, int]:
    module, context = machine.find(handle, Module), machine.context()
    require(name in module.cubin.variables, nothing_named(name), NOT_FOUND)
    size, initial, is_managed = module.cubin.variables[name]
    if (key := (module, context.id, name)) not in machine.variables:
        made = machine.allocate(
            size,
            "managed" if is_managed else "device",
            context.ordinal,
            origin="variable",
            context=context,
        )
        made.data[: len(initial)] = initial
        machine.variables[key] = made
    return machine.variables[key].address, size


@models("cuLibraryGetModule")
def as_module(machine: Machine, handle: int) -> int:
    module = machine.find(handle, Module)
    require_runnable(machine, module.cubin, machine.context().ordinal)
    return handle


@models("cuKernelGetFunction")
def as_function(machine: Machine, handle: int) -> int:
    as_module(machine, module_of(machine, handle))
    return handle


@models("cuFuncGetModule cuKernelGetLibrary")
def module_of(machine: Machine, handle: int) -> int:
    return machine.find(handle, Kernel).module.handle


@models("cuFuncGetName cuKernelGetName cudaFuncGetName")
def symbol_of(machine: Machine, handle: int) -> str:
    return machine.find(handle, Kernel).entry.symbol


@models("cuFuncGetParamCount cuKernelGetParamCount cudaFuncGetParamCount")
def parameter_count(machine: Machine, handle: int) -> int:
    return len(machine.find(handle, Kernel).entry.parameters)


@models("cuFuncGetParamInfo cuKernelGetParamInfo cudaFuncGetParamInfo")
def parameter(machine: Machine, handle: int, index: int) -> tuple[int, int]:
    require(index < parameter_count(machine, handle), "")
    return machine.find(handle, Kernel).entry.parameters[index]


def _attribute_name(which: int) -> str:
    require(
        0 <= which < CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX, f"There is no attribute {which}."
    )
    return CUfunction_attribute(which).name.removeprefix("CU_FUNC_ATTRIBUTE_")


@models("cuFuncGetAttribute cuKernelGetAttribute")
def attribute(machine: Machine, which: int, handle: int, ordinal: int | None = None) -> Any:
    kernel, ordinal = (
        machine.find(handle, Kernel),
        current_device(machine) if ordinal is None else ordinal,
    )
    machine.device(ordinal)
    return kernel.attributes(machine, ordinal).get(_attribute_name(which), NotImplemented)


@models("cuFuncSetAttribute cudaFuncSetAttribute cudaKernelSetAttributeForDevice")
def set_attribute(
    machine: Machine, handle: int, which: int, value: int, ordinal: int | None = None
) -> Any:
    kernel, ordinal = (
        machine.find(handle, Kernel),
        current_device(machine) if ordinal is None else ordinal,
    )
    machine.device(ordinal)
    name = _attribute_name(which)
    if name == "MAX_DYNAMIC_SHARED_SIZE_BYTES":
        most = machine.limit(ordinal, "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN") - kernel.entry.shared
        require(0 <= value <= most, f"This kernel can have {most} bytes of dynamic shared memory.")
    elif name not in _SETTINGS:
        require(name not in kernel.attributes(machine, ordinal), "That attribute cannot be set.")
        return NotImplemented
    kernel.settings[name] = value
    return None


@models("cuKernelSetAttribute")
def set_for_device(machine: Machine, which: int, value: int, handle: int, ordinal: int) -> Any:
    return set_attribute(machine, handle, which, value, ordinal)


@models("cuFuncLoad cuFuncSetCacheConfig cuKernelSetCacheConfig cudaFuncSetCacheConfig")
def take_hint(machine: Machine, handle: int, *_: int) -> None:
    machine.find(handle, Kernel)
