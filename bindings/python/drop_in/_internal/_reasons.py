"""Says why a call of the driver or the runtime failed, where the driver's log does not."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .. import driver
from .._version import __version__
from . import driver as loader

_Status = driver.CUresult

# The runtime numbers these as the driver does.
_STICKY = {700, 702, 710, 714, 715, 716, 717, 718, 719, 721}
_OLD_DRIVER = {35, 36, 222}
_BAD_CODE = {200, 209, 218, 222}
_REFUSED_LAUNCH = {1, 701, 720, 912}
_NOT_FOUND = 500

_LOG_SIZE = 1 << 14
_MOST_NAMES = 8


def _value(answer: tuple[_Status, Any]) -> Any:
    status, value = answer
    if status != _Status.CUDA_SUCCESS:
        raise LookupError(status)
    return value


def _sticky() -> Iterator[str]:
    yield (
        "An earlier launch caused this, and the context can no longer be used. To find that "
        "launch, run the program with CUDA_BINDINGS_TRACE=sync,failures."
    )


def _versions(status: int) -> Iterator[str]:
    ours = ".".join(__version__.split(".")[:2])
    try:
        version = _value(driver.cuDriverGetVersion())
    except RuntimeError:
        yield f"No NVIDIA driver was found. These bindings need one for CUDA {ours}."
        return
    theirs = f"{version // 1000}.{version % 1000 // 10}"
    yield f"The driver is for CUDA {theirs}, and these bindings are for CUDA {ours}."
    if status == _Status.CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        yield "Update the driver, or compile to a cubin in place of PTX."


def _jit_log(arguments: Mapping[str, Any]) -> Iterator[str]:
    """Loads the code once more, now with room for the log."""
    image = next(
        (arguments[each] for each in ("image", "fatCubin", "code", "data") if each in arguments),
        None,
    )
    for each in arguments.keys() & {"fname", "fileName", "path"}:
        path = arguments[each]
        image = Path(path.decode() if isinstance(path, bytes) else path).read_bytes() + b"\0"
    if image is None:
        return
    option, log = driver.CUjit_option, bytearray(_LOG_SIZE)
    options = [option.CU_JIT_ERROR_LOG_BUFFER, option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]
    image = image.encode() if isinstance(image, str) else image
    status, module = driver.cuModuleLoadDataEx(image, 2, options, [log, _LOG_SIZE - 1])
    if status == _Status.CUDA_SUCCESS:
        driver.cuModuleUnload(module)
    yield log.partition(b"\0")[0].decode(errors="replace").strip()


def _limits(launch: Mapping[str, Any]) -> Iterator[str]:
    device = _value(driver.cuCtxGetDevice())
    function = launch["f"]

    def of_device(name: str) -> Any:
        attribute = driver.CUdevice_attribute[f"CU_DEVICE_ATTRIBUTE_{name}"]
        return _value(driver.cuDeviceGetAttribute(attribute, device))

    def of_function(name: str) -> Any:
        attribute = driver.CUfunction_attribute[f"CU_FUNC_ATTRIBUTE_{name}"]
        if isinstance(function, driver.CUkernel):
            return _value(driver.cuKernelGetAttribute(attribute, function, device))
        return _value(driver.cuFuncGetAttribute(attribute, function))

    for part in ("grid", "block"):
        for axis in "XYZ":
            size, limit = launch[f"{part}Dim{axis}"], of_device(f"MAX_{part.upper()}_DIM_{axis}")
            if not 1 <= size <= limit:
                yield f"its {part} has {size} in {axis.lower()}, and the device allows 1 to {limit}"
    threads = math.prod(launch[f"blockDim{axis}"] for axis in "XYZ")
    shared, most = launch["sharedMemBytes"], of_device("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN")
    if threads > (limit := of_device("MAX_THREADS_PER_BLOCK")):
        yield f"its block has {threads} threads, and the device allows {limit}"
    elif not isinstance(function, int) and threads > (
        limit := of_function("MAX_THREADS_PER_BLOCK")
    ):
        yield f"its block has {threads} threads, and its registers and launch bounds allow {limit}"
    static = 0 if isinstance(function, int) else of_function("SHARED_SIZE_BYTES")
    if shared + static > most:
        own = f" beside {static} of its own" if static else ""
        yield f"it asks for {shared} bytes of shared memory{own}, and the device allows {most}"
    elif not isinstance(function, int) and shared > (
        limit := of_function("MAX_DYNAMIC_SHARED_SIZE_BYTES")
    ):
        yield (
            f"it asks for {shared} bytes of shared memory, and may have {limit} until its "
            "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES is raised"
        )
    for axis, size in zip("XYZ", launch.get("cluster", ()), strict=False):
        if size and (blocks := launch[f"gridDim{axis}"]) % size:
            where = f"{blocks} in {axis.lower()}"
            yield f"its grid has {where}, which is no multiple of its cluster's {size}"


def _refused_launch(arguments: Mapping[str, Any]) -> Iterator[str]:
    launch = dict(arguments)
    if isinstance(config := launch.get("config"), driver.CUlaunchConfig_st):
        names = (f"{part}Dim{axis}" for part in ("grid", "block") for axis in "XYZ")
        launch |= {name: getattr(config, name) for name in (*names, "sharedMemBytes")}
    if "gridDimX" not in launch:
        return
    function, name = launch["f"], launch.get("kernel")
    if name is None and isinstance(function, driver.CUfunction | driver.CUkernel):
        is_kernel = isinstance(function, driver.CUkernel)
        ask = getattr(driver, "cuKernelGetName" if is_kernel else "cuFuncGetName", None)
        with contextlib.suppress(LookupError, RuntimeError):
            name = ask and _value(ask(function)).decode(errors="replace")
    limits: list[str] = []
    with contextlib.suppress(LookupError):
        limits += _limits(launch)
    because = f": {'; '.join(limits)}" if limits else ""
    yield f"The launch of {name or 'the kernel'} was refused{because}."


def _missing_name(arguments: Mapping[str, Any]) -> Iterator[str]:
    """The usual cause is that C++ has mangled it."""
    name = arguments["name"]
    name = name.decode(errors="replace") if isinstance(name, bytes) else name
    yield f"The code has nothing named {name!r}."
    # Named as text, since older toolkits lack them.
    holder, *functions = (
        ("hmod", "cuModuleGetFunctionCount", "cuModuleEnumerateFunctions", "cuFuncGetName")
        if "hmod" in arguments
        else ("library", "cuLibraryGetKernelCount", "cuLibraryEnumerateKernels", "cuKernelGetName")
    )
    count, list_all, name_of = (getattr(driver, each) for each in functions)
    code = arguments[holder]
    kernels = _value(list_all(_value(count(code)), code))
    names = sorted(_value(name_of(each)).decode(errors="replace") for each in kernels)
    likeliest = sorted(names, key=lambda each: name not in each)[:_MOST_NAMES]
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    if names:
        yield f"Its kernels are {', '.join(likeliest)}{more}."


def explain(status: int, arguments: Mapping[str, Any]) -> Iterator[str]:
    loader._count_as_own(1)
    try:
        if status in _STICKY:
            yield from _sticky()
        if status in _BAD_CODE:
            yield from _jit_log(arguments)
        if status in _OLD_DRIVER:
            yield from _versions(status)
        if status in _REFUSED_LAUNCH:
            yield from _refused_launch(arguments)
        if status == _NOT_FOUND and "name" in arguments and arguments.keys() & {"hmod", "library"}:
            yield from _missing_name(arguments)
    finally:
        loader._count_as_own(-1)
