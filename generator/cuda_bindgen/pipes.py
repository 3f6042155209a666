"""Lets a pipe stand where a file is read several times, and by other processes."""

import argparse
import atexit
import shutil
import tempfile
from pathlib import Path

_DESCRIPTOR_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def rereadable(argument: str) -> Path:
    """The path itself or, for such as `/dev/stdin` and `<(...)`, a copy under the same name."""
    path = Path(argument)
    try:
        if not (path.parent in _DESCRIPTOR_FOLDERS or path.is_fifo()):
            return path
        content = path.read_bytes()
    except OSError as error:
        raise argparse.ArgumentTypeError(f"cannot read {path}: {error.strerror}") from None
    folder = tempfile.mkdtemp(prefix="cuda-bindgen-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    copy = Path(folder, path.name)
    copy.write_bytes(content)
    return copy
