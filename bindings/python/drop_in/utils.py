"""Helpers around the bindings: native handles, PTX versions, version checks and bitcode."""

# Every import of the bindings loads this module, and a finalizer at exit can import nothing.

from cuda.bindings._internal._handles import HANDLE_CLASSES
from cuda.bindings._internal._loading import envvar_bool as envvar_bool
from cuda.bindings._version import __version_tuple__

__all__ = [
    "check_nvvm_compiler_options",
    "envvar_bool",
    "find_bitcode_lib",
    "get_cuda_native_handle",
    "get_minimal_required_cuda_ver_from_ptx_ver",
    "get_ptx_ver",
    "warn_if_cuda_major_version_mismatch",
]

# Pairs of a PTX ISA version and the first CUDA release that has it, up to PTX 8.
_FIRST_CUDA = (
    "1.0:1.0 1.1:1.1 1.2:2.0 1.3:2.1 1.4:2.2 2.0:3.0 2.1:3.1 2.2:3.2 2.3:4.0 3.0:4.1 3.1:5.0 "
    "3.2:5.5 4.0:6.0 4.1:6.5 4.2:7.0 4.3:7.5 5.0:8.0 6.0:9.0 6.1:9.1 6.2:9.2 6.3:10.0 6.4:10.1 "
    "6.5:10.2 7.0:11.0 7.1:11.1 7.2:11.2 7.3:11.3 7.4:11.4 7.5:11.5 7.6:11.6 7.7:11.7 7.8:11.8 "
    "8.0:12.0 8.1:12.1 8.2:12.2 8.3:12.3 8.4:12.4 8.5:12.5 8.6:12.7 8.7:12.8 8.8:12.9"
)
# From this major version of CUDA on, the two count in step: PTX 9.2 came with 13.2.
_FIRST_IN_STEP = 13
_MAJORS_APART = 4

_EMPTY_MODULE = """\
target triple = "nvptx64-unknown-cuda"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
!nvvmir.version = !{{!0}}
!0 = !{{i32 {}, i32 {}, i32 {}, i32 {}}}
"""

_has_compared_versions = False


def get_cuda_native_handle(obj: object) -> int:
    """The C value of a driver or runtime handle. Raises a TypeError for anything else."""
    cls = type(obj)
    if f"{cls.__module__}.{cls.__name__}" in HANDLE_CLASSES:
        return int(obj)  # type: ignore[call-overload,no-any-return]
    raise TypeError(f"expected a driver or runtime handle, got {cls.__name__}")


def get_ptx_ver(ptx: str) -> str:
    """The version that PTX source declares, such as "8.8". Raises a ValueError where none."""
    for rest in ptx.split(".version")[1:]:
        word = "".join(rest.split(maxsplit=1)[:1]) if rest[:1].isspace() else ""
        major, _, after = word.partition(".")
        minor = after.removesuffix(after.lstrip("0123456789"))
        if major.isdecimal() and minor:
            return f"{major}.{minor}"
    raise ValueError("this PTX has no .version directive")


def get_minimal_required_cuda_ver_from_ptx_ver(ptx_version: str) -> int:
    """The first CUDA version that knows a PTX version: 12090 for "8.8".

    From 9.0 on, it follows from NVIDIA's numbering, even where that release is not out yet.
    """
    first = dict(pair.split(":") for pair in _FIRST_CUDA.split())
    for cuda in range(_FIRST_IN_STEP, max(_FIRST_IN_STEP, __version_tuple__[0]) + 1):
        first |= {f"{cuda - _MAJORS_APART}.{step}": f"{cuda}.{step}" for step in range(100)}
    if ptx_version not in first:
        raise ValueError(f"unknown PTX version {ptx_version!r}")
    major, minor = first[ptx_version].split(".")
    return int(major) * 1000 + int(minor) * 10


def warn_if_cuda_major_version_mismatch() -> None:
    """Warns, once, where the driver is for an older major version of CUDA than the bindings.

    Set CUDA_PYTHON_DISABLE_MAJOR_VERSION_WARNING to silence it.
    """
    global _has_compared_versions
    if _has_compared_versions or envvar_bool("CUDA_PYTHON_DISABLE_MAJOR_VERSION_WARNING"):
        return
    _has_compared_versions = True

    import warnings

    from cuda.bindings import driver

    status, version = driver.cuDriverGetVersion()
    if status:
        raise RuntimeError(f"cannot ask the driver for its version: {status.name}")
    if version // 1000 < __version_tuple__[0]:
        warnings.warn(
            f"These bindings are for CUDA {__version_tuple__[0]}, but the driver supports only "
            f"CUDA {version // 1000}. Update the driver, or use bindings for its major version.",
            UserWarning,
            stacklevel=2,
        )


def check_nvvm_compiler_options(options: "list[str] | tuple[str, ...]") -> bool:
    """Whether libnvvm is installed and accepts these options."""
    from cuda.bindings import nvvm

    try:
        program = nvvm.create_program()
    except RuntimeError:
        return False
    try:
        source = _EMPTY_MODULE.format(*nvvm.ir_version()).encode()
        nvvm.add_module_to_program(program, source, len(source), "options.ll")
        nvvm.compile_program(program, len(options), options)
    except nvvm.nvvmError as error:
        if error.status != nvvm.Result.ERROR_INVALID_OPTION:
            raise
        return False
    finally:
        nvvm.destroy_program(program)
    return True


def find_bitcode_lib(name: str, sm_arch: "str | None" = None) -> str:
    """The path of the bitcode library "device", "nvshmem_device" or "nccl_device", for libnvvm.

    `sm_arch`, such as "sm90" or "sm90a", chooses the file where a library has one for each
    architecture. Raises a ValueError for a bad argument, and a RuntimeError where there is no file.
    """
    from cuda.bindings._internal._bitcode import find

    return find(name, sm_arch)
