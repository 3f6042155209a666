"""The `diff` command: reads or makes a snapshot of each side, and reports what changed."""

import argparse
import zipfile
import zlib
from pathlib import Path

from cuda_bindgen import libraries, messages
from cuda_bindgen.diff import report, snapshot
from cuda_bindgen.diff.compare import compare
from cuda_bindgen.diff.describe import describe
from cuda_bindgen.errors import BindgenError

_IN_WHEEL = f"cuda/bindings/_internal/{snapshot.FILE_NAME}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "old",
        metavar="OLD",
        help=f"a toolkit, a generated tree, its {snapshot.FILE_NAME}, or a wheel",
    )
    parser.add_argument("new", metavar="NEW", help="the same, for the later release")
    parser.add_argument("--json", action="store_true", help="write JSON instead of Markdown")
    parser.add_argument("--check", action="store_true", help="exit with 1 if anything breaks")
    libraries.add_arguments(parser)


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


def run(arguments: argparse.Namespace) -> int:
    old, new = (_read_side(side, arguments) for side in (arguments.old, arguments.new))
    changes = compare(old, new)
    write = report.as_json if arguments.json else report.as_markdown
    messages.result(f"{write(old.toolkit, new.toolkit, changes)}\n")
    return int(arguments.check and any(change.breaks for change in changes))
