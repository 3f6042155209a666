"""The `cuda-bindgen` command line."""

import argparse
import sys
from collections.abc import Sequence

from cuda_bindgen import __version__, build, generate
from cuda_bindgen.errors import BindgenError
from cuda_bindgen.migrate import command as migrate

_COMMANDS = (
    ("generate", "write the source tree of cuda.bindings", generate),
    ("build", "generate, and build the wheel", build),
    ("migrate", "rewrite legacy imports to cuda.bindings", migrate),
)

_FAILURE = 2
_INTERRUPTED = 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cuda-bindgen",
        description="Generates CUDA's Python bindings from a toolkit's headers.",
    )
    parser.add_argument("--version", action="version", version=f"cuda-bindgen {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary, module in _COMMANDS:
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        status: int = arguments.run(arguments)
    except (BindgenError, OSError) as error:
        print(f"cuda-bindgen: error: {error}", file=sys.stderr)
        return _FAILURE
    except KeyboardInterrupt:
        print("cuda-bindgen: interrupted", file=sys.stderr)
        return _INTERRUPTED
    return status
