"""Knows where system installs, conda environments and NVIDIA's wheels keep a toolkit's parts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import WINDOWS, triple

_VERSION_HEADER = "cuda.h"


@dataclass(frozen=True)
class Toolkit:
    roots: tuple[Path, ...]
    include_folders: tuple[Path, ...]
    library_folders: tuple[Path, ...]
    major: int
    minor: int
    machine: str

    @property
    def version(self) -> str:
        return f"{self.major}.{self.minor}"

    @property
    def place(self) -> str:
        return ", ".join(map(str, self.roots))

    def header(self, name: str) -> Path | None:
        return _find(name, self.include_folders)

    def with_headers(self, folders: Sequence[Path]) -> "Toolkit":
        return replace(
            self, include_folders=tuple(dict.fromkeys([*self.include_folders, *folders]))
        )

    def library(self, name: str) -> Path | None:
        return _find(name, self.library_folders)


def _find(name: str, folders: Sequence[Path]) -> Path | None:
    return next((folder / name for folder in folders if (folder / name).is_file()), None)


def _prefixes(root: Path, machine: str) -> list[Path]:
    """The folders under `root` that may each have an `include` and a `lib`."""
    targets = [f"{machine}-linux", *(["sbsa-linux"] if machine == "aarch64" else [])]
    wheels = root if root.name == "nvidia" else root / "nvidia"
    prefixes = [*(root / "targets" / name for name in targets), root, *sorted(wheels.glob("*"))]
    prefixes += [root / "Library"] if machine == WINDOWS else []  # As conda has it.
    return [folder for prefix in prefixes for folder in (prefix, prefix / "nvvm")]


def _folders(roots: Sequence[Path], machine: str, *names: str) -> tuple[Path, ...]:
    prefixes = (prefix for root in roots for prefix in _prefixes(root, machine))
    candidates = (prefix / name for prefix in prefixes for name in names)
    return tuple(dict.fromkeys(folder.resolve() for folder in candidates if folder.is_dir()))


def holds_toolkit(root: Path, machine: str) -> bool:
    return _find(_VERSION_HEADER, _folders([root], machine, "include")) is not None


def _release(header: Path) -> tuple[int, int]:
    found = re.search(rb"^\s*#\s*define\s+CUDA_VERSION\s+(\d+)", header.read_bytes(), re.MULTILINE)
    if found is None:
        raise BindgenError(f"{header} does not define CUDA_VERSION")
    major, rest = divmod(int(found[1]), 1000)
    return major, rest // 10


def _refuse_mixture(header: Path, includes: Sequence[Path]) -> None:
    """Otherwise a header that one release lacks would be taken from the other."""
    for other in (folder / _VERSION_HEADER for folder in includes):
        if other.is_file() and _release(other) != _release(header):
            raise BindgenError(
                f"{header} and {other} are of different releases; "
                "give --toolkit the folders of one, joined by ':'"
            )


def _same_major(header: Path, folders: Sequence[Path], roots: Sequence[Path]) -> tuple[Path, ...]:
    """Less the wheels of other major versions: nvidia/cu13 from 13 on, and nvidia/* before."""
    named = {header.parents[1], *(root.resolve() for root in roots)}
    major, _ = _release(header)

    def belongs(folder: Path) -> bool:
        found = re.search(
            r"(.*)/nvidia/(cu(\d+)|\w+)(?=(/nvvm)?/(include|lib|lib64)$)", str(folder)
        )
        if found is None or Path(found[0]) in named:
            return True
        # A library that is no part of the toolkit has the version in its wheel's name alone.
        is_marked = any(Path(found[1]).glob(f"nvidia_{found[2]}_cu{major}-*.dist-info"))
        return is_marked or int(found[3] or 12) == major

    return tuple(filter(belongs, folders))


def open_toolkit(roots: Sequence[Path], machine: str) -> Toolkit:
    for root in roots:
        if not root.is_dir():
            raise BindgenError(f"the toolkit folder {root} does not exist or is no folder")
    absolute = [root.absolute() for root in roots]
    roots = [root.parent if root.name == "include" else root for root in absolute]
    includes = _folders(roots, machine, "include")
    header = _find(_VERSION_HEADER, includes)
    if header is None:
        places = ", ".join(map(str, absolute))
        raise BindgenError(f"{places} holds no CUDA Toolkit: there is no include/{_VERSION_HEADER}")
    _refuse_mixture(header, includes)
    libraries = _folders(roots, machine, "lib64", "lib", f"lib/{triple(machine)}")
    return Toolkit(
        tuple(roots),
        _same_major(header, includes, roots),
        _same_major(header, libraries, roots),
        *_release(header),
        machine,
    )
