"""A copy of the installed package whose runtime opens a shared cudart, and so can meet the fake."""

import importlib.util
import shutil
import sys
from pathlib import Path

from support.cache import cached
from support.interpreters import run
from support.system import IS_WINDOWS
from support.toolkit import find_toolkit, include_folders


def installed_package() -> Path:
    return Path(importlib.util.find_spec("cuda.bindings").origin).parent


def shared_cudart_environment() -> dict[str, str]:
    """The variables under which a new process imports that copy."""
    if IS_WINDOWS:  # There the package opens a shared one anyway.
        return {}
    package, toolkit = installed_package(), find_toolkit()

    def make(folder):
        source, objects, copy = folder / "source", folder / "objects", folder / "cuda" / "bindings"
        generate = [sys.executable, "-m", "cuda_bindgen", "generate", "--cudart", "shared"]
        run(*generate, "--toolkit", toolkit, "--out", source)
        includes = ";".join(map(str, include_folders(toolkit)))
        settings = [f"-DPython_EXECUTABLE={sys.executable}", f"-DCUDA_INCLUDE_DIRS={includes}"]
        run("cmake", "-S", source, "-B", objects, "-G", "Ninja", *settings)
        run("cmake", "--build", objects, "--target", "loader_runtime")  # Nothing else differs.
        shutil.copytree(package, copy)
        shutil.copytree(objects / "cuda" / "bindings", copy, dirs_exist_ok=True)

    files = sorted(path for path in package.rglob("*") if path.suffix in (".so", ".py"))
    folder = cached("shared-cudart", [(path, path.stat().st_mtime_ns) for path in files], make)
    return {"PYTHONPATH": str(folder)}
