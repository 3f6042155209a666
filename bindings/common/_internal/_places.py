"""Where NVIDIA's wheels, conda and a toolkit keep their files."""

import os
import sys
from pathlib import Path

_LAST_MAJOR_WITH_SEPARATE_FOLDERS = 12


def wheel_roots() -> list[Path]:
    """The `nvidia` folders on the import path."""
    roots = (Path(entry, "nvidia").absolute() for entry in sys.path if isinstance(entry, str))
    return list(dict.fromkeys(filter(os.path.isdir, roots)))


def major_of_wheel(path: Path) -> int | None:
    """The CUDA major version of the toolkit wheel that holds `path`, if one does."""
    for root in wheel_roots():
        if root in path.parents:
            folder = path.relative_to(root).parts[0]
            is_numbered = folder.startswith("cu") and folder[2:].isdecimal()
            return int(folder[2:]) if is_numbered else _LAST_MAJOR_WITH_SEPARATE_FOLDERS
    return None


def wheel_prefixes(major: int) -> list[Path]:
    """The folders of that major version's toolkit wheels."""
    folders = (folder for root in wheel_roots() for folder in sorted(root.glob("*")))
    return [folder for folder in folders if major_of_wheel(folder) == major]


def _named_by(*variables: str) -> list[Path]:
    values = filter(None, map(os.environ.get, variables))
    return list(dict.fromkeys(Path(value).absolute() for value in values))


def conda_prefixes() -> list[Path]:
    return _named_by("CONDA_PREFIX")


def toolkit_prefixes() -> list[Path]:
    return _named_by("CUDA_HOME", "CUDA_PATH")


def library_folders(prefixes: list[Path]) -> list[Path]:
    machine = os.uname().machine
    targets = [f"{machine}-linux", *(["sbsa-linux"] if machine == "aarch64" else [])]
    names = ["lib64", "lib", "nvvm/lib64", *(f"targets/{target}/lib" for target in targets)]
    return [prefix / name for prefix in prefixes for name in names]
