"""Finds the CUDA Toolkit to generate from, or fetches it."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import Library
from cuda_bindgen.toolkit.layout import Toolkit, holds_toolkit, open_toolkit
from cuda_bindgen.toolkit.wheels import fetch, unpack_folder

__all__ = ["Toolkit", "find_toolkit"]

DEFAULT_VERSION = "13.0"


def _usual_places() -> Iterator[Path]:
    if prefix := os.environ.get("CONDA_PREFIX"):
        yield Path(prefix)
    if nvcc := shutil.which("nvcc"):
        yield Path(nvcc).resolve().parents[1]
    yield from (Path("/usr/local/cuda"), Path("/opt/cuda"), Path("/usr"))


def _root(folder: Path) -> Path:
    """A folder of .whl files stands for what they hold."""
    return folder if holds_toolkit(folder) else unpack_folder(folder) or folder


def find_toolkit(wanted: str | None, libraries: Sequence[Library]) -> Toolkit:
    """`wanted` is a folder, several joined by ':', a version, or None for the installed one."""
    if wanted is not None:
        if re.fullmatch(r"\d+\.\d+", wanted) and not Path(wanted).is_dir():
            return open_toolkit([fetch(wanted, libraries)])
        if re.fullmatch(r"\d+(\.\d+){2,}|\d+", wanted) and not Path(wanted).is_dir():
            raise BindgenError(
                f"--toolkit needs a version of two parts, such as 13.0, not {wanted}"
            )
        folders = [wanted] if Path(wanted).exists() else wanted.split(os.pathsep)
        if not all(folders):
            raise BindgenError(
                f"--toolkit needs a folder or a version such as 13.0, not {wanted!r}"
            )
        return open_toolkit([_root(Path(folder)) for folder in folders])
    for variable in ("CUDA_HOME", "CUDA_PATH"):
        if folder := os.environ.get(variable):
            try:
                return open_toolkit([Path(folder)])
            except BindgenError as error:
                raise BindgenError(f"{error} (from {variable})") from None
    for place in _usual_places():
        if holds_toolkit(place):
            return open_toolkit([place])
    notice(f"no CUDA Toolkit is installed, so using NVIDIA's {DEFAULT_VERSION} wheels")
    return open_toolkit([fetch(DEFAULT_VERSION, libraries)])
