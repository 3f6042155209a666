"""Finds the CUDA Toolkit to generate from, or fetches it."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import HOST
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import Library
from cuda_bindgen.toolkit.layout import Toolkit, holds_toolkit, open_toolkit
from cuda_bindgen.toolkit.releases import LATEST, latest
from cuda_bindgen.toolkit.wheels import fetch, unpack_folder

__all__ = ["Toolkit", "find_toolkit"]

DEFAULT_VERSION = "13.0"


def _usual_places() -> Iterator[Path]:
    if prefix := os.environ.get("CONDA_PREFIX"):
        yield Path(prefix)
    if nvcc := shutil.which("nvcc"):
        yield Path(nvcc).resolve().parents[1]
    yield from (Path("/usr/local/cuda"), Path("/opt/cuda"), Path("/usr"))


def _installed() -> Toolkit | None:
    for variable in ("CUDA_HOME", "CUDA_PATH"):
        if folder := os.environ.get(variable):
            try:
                return open_toolkit([Path(folder)], HOST)
            except BindgenError as error:
                raise BindgenError(f"{error} (from {variable})") from None
    place = next((each for each in _usual_places() if holds_toolkit(each, HOST)), None)
    return open_toolkit([place], HOST) if place else None


def _root(folder: Path, machine: str) -> Path:
    """A folder of .whl files stands for what they hold."""
    return folder if holds_toolkit(folder, machine) else unpack_folder(folder, machine) or folder


def _roots(wanted: str, libraries: Sequence[Library], machine: str) -> list[Path]:
    if not Path(wanted).is_dir():
        if wanted == LATEST:
            return [fetch(latest(libraries, machine), libraries, machine)]
        if re.fullmatch(r"\d+\.\d+", wanted):
            return [fetch(wanted, libraries, machine)]
        if re.fullmatch(r"\d+(\.\d+){2,}|\d+", wanted):
            raise BindgenError(
                f"--toolkit needs a version of two parts, such as 13.0, not {wanted}"
            )
    folders = [wanted] if wanted and Path(wanted).exists() else wanted.split(os.pathsep)
    if not all(folders):
        raise BindgenError(f"--toolkit needs a folder or a version such as 13.0, not {wanted!r}")
    return [_root(Path(folder), machine) for folder in folders]


def find_toolkit(wanted: str | None, libraries: Sequence[Library], machine: str = HOST) -> Toolkit:
    """`wanted` is a folder, several joined by ':', a version, "latest", or None for the default."""
    if wanted is not None:
        return open_toolkit(_roots(wanted, libraries, machine), machine)
    if machine == HOST and (installed := _installed()):
        return installed
    lack = "is installed" if machine == HOST else f"for {machine} was named"
    notice(f"no CUDA Toolkit {lack}, so using NVIDIA's {DEFAULT_VERSION} wheels")
    return open_toolkit([fetch(DEFAULT_VERSION, libraries, machine)], machine)
