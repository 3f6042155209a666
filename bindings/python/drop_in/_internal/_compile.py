"""From source to a loaded kernel, for Kernel.compile."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuda.bindings.driver import CUkernel, CUlibrary

# The mangled name of an instance of this tells a kernel's whole type, even for extern "C".
_PROBE = b"\n\ntemplate <class Function> __device__ char cuda_bindings_type_of;\n"

# Unloading waits for the device, so it is not left to whatever drops the last reference.
_unused: "list[CUlibrary]" = []


class _Code:
    """Held by a kernel, and by each graph that has captured it."""

    def __init__(self, library: "CUlibrary") -> None:
        self.library, self.unused = library, _unused

    def __del__(self) -> None:
        self.unused.append(self.library)


def _architecture() -> str:
    """That of the current device, or of the first. An NVRTC that predates it makes PTX."""
    from cuda.bindings.checked import driver, nvrtc

    driver.cuInit(0)
    if not int(driver.cuCtxGetCurrent()):
        driver.cuCtxSetCurrent(driver.cuDevicePrimaryCtxRetain(driver.cuDeviceGet(0)))
    attribute, device = driver.CUdevice_attribute, driver.cuCtxGetDevice()
    major = driver.cuDeviceGetAttribute(
        attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device
    )
    minor = driver.cuDeviceGetAttribute(
        attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device
    )
    own, known = 10 * major + minor, nvrtc.nvrtcGetSupportedArchs()
    older = [each for each in known if each < own]
    return f"sm_{own}" if own in known or not older else f"compute_{max(older)}"


def _unload_unused() -> None:
    from cuda.bindings import driver

    relaxed = driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED
    _, mode = driver.cuThreadExchangeStreamCaptureMode(relaxed)
    try:
        while _unused:
            driver.cuLibraryUnload(_unused.pop())
    except IndexError:  # Another thread took the last.
        pass
    finally:
        driver.cuThreadExchangeStreamCaptureMode(mode)


def _wrong_name(name: str, source: bytes, log: str) -> str:
    """The compiler's own log speaks of the probe, which the user never wrote."""
    import re

    found = re.findall(r"__global__\b[^;{]*?\b(?!__)(\w+)\s*\(", source.decode(errors="replace"))
    reason = log.partition("\n")[0].partition("error: ")[2]
    others = f"\nThe source declares {', '.join(dict.fromkeys(found))}." if found else ""
    return f"{name!r} names no kernel: {reason}{others}"


def compile_kernel(
    source: str | bytes, name: str, options: "Sequence[str | bytes] | None"
) -> "tuple[CUkernel, str, object]":
    """The kernel, the mangled name of its probe, and what keeps it loaded."""
    from cuda.bindings.checked import CudaError, driver, nvrtc

    from . import _headers

    if not isinstance(source, str | bytes) or not isinstance(name, str):
        raise TypeError("Kernel.compile(): expected the source and the kernel's name, as text")
    if isinstance(options, str | bytes):
        raise TypeError("Kernel.compile() argument 'options': expected a list, got one string")
    given = [os.fspath(each) for each in options or ()]
    architecture = _architecture()
    if not any(os.fsencode(each).startswith((b"-arch", b"--gpu-architecture")) for each in given):
        given.append(f"-arch={architecture}")
    given += [f"-I{folder}" for folder in _headers.folders()]

    text = source.encode(errors="surrogateescape") if isinstance(source, str) else source
    probe = f"&cuda_bindings_type_of<decltype({name.lstrip('& ')})>"
    program = nvrtc.nvrtcCreateProgram(text + _PROBE, "kernel.cu")
    try:
        for expression in (name, probe):
            nvrtc.nvrtcAddNameExpression(program, expression)
        nvrtc.nvrtcCompileProgram(program, [_headers.for_nvrtc(each) for each in given])
        symbol, typed = (nvrtc.nvrtcGetLoweredName(program, each) for each in (name, probe))
        has_cubin = nvrtc.nvrtcGetCUBINSize(program) != 0
        image = nvrtc.nvrtcGetCUBIN(program) if has_cubin else nvrtc.nvrtcGetPTX(program)
    except CudaError as error:
        if not error.log.startswith("__nv_name_map"):
            raise
        raise CudaError(error.status, error.function, _wrong_name(name, text, error.log)) from None
    finally:
        nvrtc.nvrtcDestroyProgram(program)
    if _unused:
        _unload_unused()
    code = _Code(driver.cuLibraryLoadData(image))
    return driver.cuLibraryGetKernel(code.library, symbol), typed, code
