"""Reads one side of a comparison: a snapshot wherever it is kept, or a toolkit to make one of."""

import argparse
import zipfile
import zlib
from pathlib import Path

from cuda_bindgen import libraries
from cuda_bindgen.diff import snapshot
from cuda_bindgen.diff.describe import describe
from cuda_bindgen.errors import BindgenError

HELP = f"a toolkit, a generated tree, its {snapshot.FILE_NAME}, or a wheel"

_IN_WHEEL = f"cuda/bindings/_internal/{snapshot.FILE_NAME}"


def _from_wheel(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as wheel:
            return wheel.read(_IN_WHEEL)
    except KeyError:
        raise BindgenError(f"{path} has no API snapshot: cuda-bindgen did not build it") from None
    except (zipfile.BadZipFile, zlib.error) as error:
        raise BindgenError(f"{path} is not a wheel: {error}") from None


def _read_side(side: str, arguments: argparse.Namespace) -> snapshot.Snapshot:
    path = Path(side)
    if side and (path / snapshot.FILE_NAME).is_file():
        path /= snapshot.FILE_NAME
    if path.is_dir() or not (path.exists() or path.suffix in (".json", ".whl")):
        planned = libraries.plan_toolkit(side, arguments.rules, arguments.header)
        return describe(planned.toolkit.version, planned.plans)
    content = _from_wheel(path) if path.suffix == ".whl" else path.read_bytes()
    return snapshot.decode(content, str(path))


def read_both(arguments: argparse.Namespace) -> tuple[snapshot.Snapshot, snapshot.Snapshot]:
    return _read_side(arguments.old, arguments), _read_side(arguments.new, arguments)
