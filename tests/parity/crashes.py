"""Keeps a job that crashes from hiding the others."""

import faulthandler
import functools
import json
import os
import signal
from collections.abc import Callable, Iterator

JOURNAL = "PARITY_JOURNAL"
_PATIENCE = 30  # Seconds. A deadlock counts as a crash.


def _in_fork(job: Callable[[], dict]) -> dict | None:
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.alarm(_PATIENCE)
            with os.fdopen(writer, "w") as pipe:
                pipe.write(json.dumps(job()))
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        text = pipe.read()
    os.waitpid(child, 0)
    return json.loads(text) if text else None


@functools.cache
def _journal() -> tuple[Iterator[bytes], int]:
    """The lines of earlier runs, and the file."""
    file = os.open(os.environ[JOURNAL], os.O_RDWR | os.O_APPEND | os.O_BINARY)
    return iter(os.read(file, os.fstat(file).st_size).split(b"\n")[1:]), file


def _in_journal(job: Callable[[], dict]) -> dict | None:
    """With no fork, `run_script` starts again after a crash, which leaves an empty line here."""
    earlier, file = _journal()
    if (line := next(earlier, None)) is None:
        os.write(file, b"\n")
        faulthandler.dump_traceback_later(_PATIENCE, exit=True)
        line = json.dumps(job()).encode()
        faulthandler.cancel_dump_traceback_later()
        os.write(file, line)
    return json.loads(line) if line else None


def in_child(job: Callable[[], dict]) -> dict | None:
    """The job's result, or None if it crashed."""
    return _in_fork(job) if hasattr(os, "fork") else _in_journal(job)
