"""Finds a toolkit's cudart version, such as 13.0.96, which the built package takes as its own."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from cuda_bindgen.toolkit.layout import Toolkit

_METADATA = (
    "nvidia_cuda_runtime*.dist-info",
    "dist-info/nvidia_cuda_runtime*.dist-info",
    "conda-meta/cuda-cudart*.json",
)


def _from_version_file(file: Path) -> str:
    try:
        return str(json.loads(file.read_bytes())["cuda_cudart"]["version"])
    except (OSError, ValueError, LookupError, TypeError):
        return ""


def _clues(toolkit: Toolkit) -> Iterator[str]:
    for root in toolkit.roots:
        yield _from_version_file(root / "version.json")
        # A wheel's metadata lies two folders above nvidia/cu13.
        for folder in (root, *root.resolve().parents[:2]):
            for pattern in _METADATA:
                yield from sorted(path.name for path in folder.glob(pattern))
    for folder in toolkit.library_folders:
        yield from sorted(path.name for path in folder.glob("libcudart.so.*"))


def cudart_version(toolkit: Toolkit) -> str | None:
    pattern = re.compile(rf"(?<!\d){re.escape(toolkit.version)}\.\d+")
    return next((found[0] for clue in _clues(toolkit) if (found := pattern.search(clue))), None)
