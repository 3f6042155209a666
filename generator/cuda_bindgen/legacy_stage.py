"""The stage of the legacy names' deprecation that a package is built for."""

import argparse

# What a legacy name raises at each stage that has them.
WARNINGS = {"deprecated": "DeprecationWarning", "visible": "UserWarning"}
REMOVED = "removed"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--legacy",
        choices=(*WARNINGS, REMOVED),
        help="whether old names such as cuda.cudart give a DeprecationWarning, give a "
        "UserWarning, or do not exist (default: in that order for CUDA 12, 13.0 and later ones)",
    )


def choose(arguments: argparse.Namespace, major: int, minor: int) -> str:
    return str(arguments.legacy or default(major, minor))


def default(major: int, minor: int) -> str:
    if major < 13:
        return "deprecated"
    return "visible" if (major, minor) == (13, 0) else REMOVED


def summary(stage: str) -> str:
    if stage == REMOVED:
        effect = "cuda.cudart and the like do not exist; --legacy visible keeps them"
    else:
        effect = f"cuda.cudart and the like work, with a {WARNINGS[stage]}"
    return f"Legacy names: {stage} ({effect})"
