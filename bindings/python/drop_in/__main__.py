"""`python -m cuda.bindings` prints what a bug report needs."""

import importlib
import io
import os
import platform
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterator
from importlib import machinery, metadata
from pathlib import Path

from cuda.bindings import _internal, _version
from cuda.bindings._internal._system import file_at

_VARIABLES = ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "LD_LIBRARY_PATH", "LD_PRELOAD")


def _library_names() -> list[str]:
    files = Path(_internal.__file__).parent.glob(f"[!_]*{machinery.EXTENSION_SUFFIXES[0]}")
    return sorted(file.name.partition(".")[0] for file in files)


def _describe_library(name: str) -> str:
    try:
        loader = importlib.import_module(f"{_internal.__name__}.{name}")
        addresses = loader._inspect_function_pointers().values()
    except (ImportError, RuntimeError) as error:
        return f"not loaded: {error}"
    files = Counter(file_at(address) or "an unknown file" for address in addresses if address)
    if not files:
        return "loaded, but it has none of the functions"
    file = files.most_common(1)[0][0]
    place = "linked statically" if file == loader.__file__ else os.path.realpath(file)
    return f"{place} ({files.total()} of {len(addresses)} functions)"


def _driver_version() -> str:
    try:
        from cuda.bindings import driver

        status, version = driver.cuDriverGetVersion()
    except (ImportError, RuntimeError):
        return "unknown"
    return f"unknown ({status.name})" if status else f"{version // 1000}.{version % 1000 // 10}"


def _related_packages() -> str:
    installed = {(str(each.name), each.version) for each in metadata.distributions()}
    related = (each for each in installed if each[0].lower().startswith(("cuda", "nvidia")))
    return ", ".join(f"{name} {version}" for name, version in sorted(related))


def _facts() -> Iterator[tuple[str, str]]:
    yield "cuda.bindings", f"{_version.__version__} in {Path(__file__).parent}"
    yield "Generator", _version.__generator__
    yield "Legacy stage", _version.__legacy_stage__
    flags = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
    yield "Python", f"{platform.python_version()}{flags} at {sys.executable}"
    yield "Platform", platform.platform()
    yield "Packages", _related_packages()
    yield "Driver's CUDA", _driver_version()
    for name in _library_names():
        yield name, _describe_library(name)
    for name, value in sorted(os.environ.items()):
        if name in _VARIABLES or name.startswith(("CUDA_PYTHON_", "CUDA_VISIBLE_")):
            yield name, value


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for label, fact in _facts():
        # Line by line, so that a library which crashes leaves the rest of the report.
        print(f"{label + ':':<16} {fact}", flush=True)
