"""What `migrate` and `diff --uses` share: the choice of the user's files, and the exit status."""

import argparse
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen_compat.findings import Level
from cuda_bindgen_compat.survey import SUFFIXES, Survey


def _pattern(glob: str) -> str:
    if not Path(glob).parts:
        raise argparse.ArgumentTypeError("the pattern is empty")
    return glob


def add_exclude(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        type=_pattern,
        metavar="GLOB",
        help="skip the files and folders whose path ends like this; may be repeated",
    )


def survey_of(paths: Sequence[Path], excludes: Sequence[str]) -> Survey:
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise)
            raise BindgenError(f"{path}: no such file or folder")
        if not path.is_dir() and path.suffix.lower() not in SUFFIXES:
            raise BindgenError(f"{path}: this command reads only {', '.join(SUFFIXES)}")
    return Survey(paths, excludes)


def exit_status(left: Counter[Level], is_check: bool, changed: int = 0) -> int:
    return 2 if left["error"] else int(is_check and changed + left["break"] > 0)
