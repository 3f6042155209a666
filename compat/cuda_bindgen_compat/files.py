"""Finds source files, decodes them as Python does, and replaces them or shows how that would."""

import difflib
import errno
import io
import os
import re
import shutil
import tempfile
import tokenize
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

TEMPORARY_PREFIX = ".migrate-"

_INSTALLED_PACKAGES = ("site-packages", "dist-packages", "node_modules")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_NEEDS_QUOTES = re.compile(rb'[\0-\x1f"\\]|^ | $')


def read(path: Path) -> tuple[str, str]:
    """The text and its encoding, which gives the same bytes back."""
    data = path.read_bytes()
    # Python accepts any bytes beside the coding line, where `tokenize` wants UTF-8.
    lines = (line.decode(errors="replace").encode() for line in data.splitlines(keepends=True))
    try:
        encoding, _ = tokenize.detect_encoding(lines.__next__)
        text = data.decode(encoding)
    except (SyntaxError, LookupError) as error:
        raise UnicodeError(str(error)) from None
    if text.encode(encoding) != data:
        raise UnicodeError(f"{encoding} would not write the same bytes back")
    return text, encoding


def walk(
    root: Path, is_excluded: Callable[[Path], bool], on_error: Callable[[OSError], None]
) -> Iterator[Path]:
    """The files under a folder, in a fixed order. Links to folders are not followed."""
    for folder, folders, files in os.walk(root, onerror=on_error):
        inner = (Path(folder, name) for name in sorted(folders))
        folders[:] = [path.name for path in inner if not (_is_foreign(path) or is_excluded(path))]
        yield from (path for name in sorted(files) if not is_excluded(path := Path(folder, name)))


def _is_foreign(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _INSTALLED_PACKAGES:
        return True
    return any(os.path.lexists(folder / mark) for mark in _ENVIRONMENT_MARKS)


def replace(path: Path, old: bytes, new: bytes) -> int:
    """Leaves one content or the other, whatever happens. Gives the number of hard links parted."""
    target = path.resolve()
    status = target.stat()
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=TEMPORARY_PREFIX)
    temporary = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(descriptor)
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(PermissionError):  # Only root may give a file away.
                os.chown(temporary, *owner)
        with suppress(OSError):  # A new file may have inherited its folder's ACL.
            os.removexattr(temporary, "system.posix_acl_access")
        shutil.copystat(target, temporary)
        os.utime(temporary)  # Bytecode caches and build tools go by the time.
        if target.read_bytes() != old:
            raise OSError(errno.EAGAIN, "it was changed during this run, so run again")
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
    return status.st_nlink - 1


def diff(path: Path, old: bytes, new: bytes) -> bytes:
    """Bytes, split at line feeds alone, so that `patch` can apply them."""
    name = os.fsencode(path)
    if _NEEDS_QUOTES.search(name):
        name = b'"%b"' % _NEEDS_QUOTES.sub(lambda found: b"\\%03o" % found[0][0], name)
    elif b" " in name:
        name += b"\t"  # This tells patch where the name ends.
    before, after = (io.BytesIO(data).readlines() for data in (old, new))
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in difflib.diff_bytes(difflib.unified_diff, before, after, name, name)
    )
