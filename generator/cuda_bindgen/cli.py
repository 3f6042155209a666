"""The `cuda-bindgen` command line."""

import argparse
import contextlib
import os
import signal
import sys
from collections.abc import Sequence

from cuda_bindgen import __version__, build, generate, init, migrate
from cuda_bindgen.diff import command as diff
from cuda_bindgen.errors import BindgenError
from cuda_bindgen.messages import notice

_COMMANDS = (
    ("generate", "write the source tree of cuda.bindings", generate),
    ("build", "generate, and build the wheel", build),
    ("init", "write a first rule file for a header", init),
    ("diff", "show what changed between two releases, or which uses that breaks", diff),
    ("migrate", "rewrite legacy imports, and what a later release breaks", migrate),
)

_FAILURE = 2
_SIGNALLED = 128  # A shell adds the signal's number to this.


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


def _interrupt(number: int, _frame: object) -> None:
    raise KeyboardInterrupt(number)


def _interrupt_on_termination(restore: contextlib.ExitStack) -> None:
    """Lets a command clean up after a CI job's timeout or a closed terminal, as after Ctrl-C."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _interrupt)
            restore.callback(signal.signal, number, signal.SIG_DFL)


def _run(arguments: argparse.Namespace) -> int:
    try:
        with contextlib.ExitStack() as restore:
            _interrupt_on_termination(restore)
            status: int = arguments.run(arguments)
            if sys.stdout is not None:
                sys.stdout.flush()
    except BrokenPipeError:
        raise
    except (BindgenError, OSError) as error:
        notice(f"error: {error}")
        return _FAILURE
    except KeyboardInterrupt as interruption:
        notice("interrupted")
        return _SIGNALLED + int(interruption.args[0] if interruption.args else signal.SIGINT)
    return status


def _drop_unwritable_output() -> None:
    """Python would try to write it once more at exit, and complain."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(_parser().parse_args(argv))
    except BrokenPipeError:  # As in `| head`, which is no fault.
        return _SIGNALLED + signal.SIGPIPE
    finally:
        _drop_unwritable_output()
