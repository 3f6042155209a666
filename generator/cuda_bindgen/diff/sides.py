"""Reads one side of a comparison: a snapshot wherever it is kept, or a toolkit to make one of."""

import argparse
import zipfile
import zlib
from pathlib import Path

from cuda_bindgen import libraries
from cuda_bindgen.diff.describe import describe
from cuda_bindgen.errors import BindgenError
from cuda_bindgen_compat.api import snapshot

HELP = f"a toolkit, a generated tree, its {snapshot.FILE_NAME}, or a wheel"

_IN_PACKAGE = f"/_internal/{snapshot.FILE_NAME}"


def _from_wheel(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as wheel:
            for name in wheel.namelist():
                if name.endswith(_IN_PACKAGE):
                    return wheel.read(name)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise BindgenError(f"{path} is not a wheel: {error}") from None
    raise BindgenError(f"{path} has no API snapshot: cuda-bindgen did not build it")


def _read_side(side: str, arguments: argparse.Namespace) -> snapshot.Snapshot:
    path = Path(side)
    if side and (path / snapshot.FILE_NAME).is_file():
        path /= snapshot.FILE_NAME
    if path.is_dir() or not (path.exists() or path.suffix in (".json", ".whl")):
        planned = libraries.plan_toolkit(
            side, arguments.rules, arguments.header, added=arguments.add
        )
        return describe(planned.toolkit.version, planned.plans)
    content = _from_wheel(path) if path.suffix == ".whl" else path.read_bytes()
    try:
        return snapshot.decode(content, str(path))
    except ValueError as error:
        raise BindgenError(str(error)) from None


def read_both(arguments: argparse.Namespace) -> tuple[snapshot.Snapshot, snapshot.Snapshot]:
    return _read_side(arguments.old, arguments), _read_side(arguments.new, arguments)
