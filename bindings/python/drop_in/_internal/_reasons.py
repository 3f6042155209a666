"""Says why a call of the driver or the runtime failed, where the driver's log does not."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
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
_REFUSED_LAUNCH = {1, 9, 701, 720, 912}
_NOT_FOUND = 500

_CONFIGURED = [
    *(part + axis for part in ("gridDim", "blockDim") for axis in ("", "X", "Y", "Z")),
    *("sharedMemBytes", "dynamicSmemBytes"),
]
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


def exceeded(
    grid: Sequence[int],
    block: Sequence[int],
    shared: int,
    of_device: Callable[[str], int],
    of_function: Callable[[str], int] | None,
) -> Iterator[str]:
    """The limits that a launch exceeds. FakeGPU logs these words, so an error has them once."""
    for part, sizes in (("grid", grid), ("block", block)):
        for axis, size in zip("xyz", sizes, strict=True):
            limit = of_device(f"MAX_{part}_DIM_{axis}".upper())
            if not 1 <= size <= limit:
                yield f"its {part} has {size} in {axis}, and the device allows 1 to {limit}"
    threads, most = math.prod(block), of_device("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN")
    if threads > (limit := of_device("MAX_THREADS_PER_BLOCK")):
        yield f"its block has {threads} threads, and the device allows {limit}"
    elif of_function and threads > (limit := of_function("MAX_THREADS_PER_BLOCK")):
        yield f"its block has {threads} threads, and its registers and launch bounds allow {limit}"
    static = of_function("SHARED_SIZE_BYTES") if of_function else 0
    if shared + static > most:
        own = f" beside {static} of its own" if static else ""
        yield f"it asks for {shared} bytes of shared memory{own}, and the device allows {most}"
    elif of_function and shared > (limit := of_function("MAX_DYNAMIC_SHARED_SIZE_BYTES")):
        yield (
            f"it asks for {shared} bytes of shared memory, and may have {limit} until its "
            "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES is raised"
        )


def uneven(grid: Sequence[int], cluster: Sequence[int]) -> Iterator[str]:
    for axis, blocks, size in zip("xyz", grid, cluster, strict=False):
        if size and blocks % size:
            yield f"its grid has {blocks} in {axis}, which is no multiple of its cluster's {size}"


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

    grid, block = ([launch[f"{part}Dim{axis}"] for axis in "XYZ"] for part in ("grid", "block"))
    own = of_function if isinstance(function, driver.CUfunction | driver.CUkernel) else None
    yield from exceeded(grid, block, launch["sharedMemBytes"], of_device, own)
    yield from uneven(grid, launch.get("cluster", ()))


def _as_driver_s(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of any launch, by the names that those of cuLaunchKernel have."""
    launch, config = dict(arguments), arguments.get("config")
    launch |= {name: getattr(config, name) for name in _CONFIGURED if hasattr(config, name)}
    if launch.get("gridDim") is not None and launch.get("blockDim") is not None:  # The runtime's.
        for part, axis in itertools.product(("gridDim", "blockDim"), "XYZ"):
            launch[part + axis] = getattr(launch[part], axis.lower())
        launch["sharedMemBytes"] = launch.get("sharedMem", launch.get("dynamicSmemBytes"))
        is_kernel = type(function := launch["func"]).__name__ == "cudaKernel_t"
        launch["f"] = driver.CUkernel(int(function)) if is_kernel else function
    return launch


def _refused_launch(arguments: Mapping[str, Any]) -> Iterator[str]:
    launch = _as_driver_s(arguments)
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


def nothing_named(name: str) -> str:
    return f"The code has nothing named {name!r}."


def _missing_name(arguments: Mapping[str, Any]) -> Iterator[str]:
    """The usual cause is that C++ has mangled it."""
    name = arguments["name"]
    name = name.decode(errors="replace") if isinstance(name, bytes) else name
    yield nothing_named(name)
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
