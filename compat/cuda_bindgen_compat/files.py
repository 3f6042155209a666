"""Finds source files, decodes them without loss, and replaces them atomically."""

import codecs
import errno
import os
import stat
import tempfile
import tokenize
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_INSTALLED_PACKAGES = ("site-packages", "dist-packages", "node_modules")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True)
class Encoding:
    codec: str
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec)


def decode(data: bytes) -> tuple[str, Encoding]:
    """Reads by the byte-order mark, else by the coding line, else as UTF-8."""
    marked = [Encoding(c, mark) for mark, c in _BYTE_ORDER_MARKS.items() if data.startswith(mark)]
    try:
        # Python accepts any bytes beside the coding line; `tokenize` wants UTF-8 there.
        lines = (line.decode("ascii", "ignore").encode() for line in data.splitlines(True))
        encoding = marked[0] if marked else Encoding(tokenize.detect_encoding(lines.__next__)[0])
        text = data.removeprefix(encoding.mark).decode(encoding.codec)
    except (SyntaxError, LookupError) as error:
        raise UnicodeError(str(error)) from None
    if encoding.encode(text) != data:
        raise UnicodeError(f"{encoding.codec} would not write the same bytes back")
    return text, encoding


def walk(
    root: Path,
    suffixes: Collection[str],
    is_excluded: Callable[[Path], bool],
    on_error: Callable[[OSError], None],
) -> Iterator[Path]:
    """The sources under a folder, in a fixed order. Links to folders are not followed."""
    for folder, folders, files in os.walk(root, onerror=on_error):
        inner = (Path(folder, name) for name in sorted(folders))
        folders[:] = [path.name for path in inner if not (_is_foreign(path) or is_excluded(path))]
        for path in (Path(folder, name) for name in sorted(files)):
            if path.suffix.lower() in suffixes and not is_excluded(path):
                yield path


def _is_foreign(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _INSTALLED_PACKAGES:
        return True
    return any(os.path.lexists(folder / mark) for mark in _ENVIRONMENT_MARKS)


def _attributes(path: Path) -> dict[str, bytes]:
    try:
        return {name: os.getxattr(path, name) for name in os.listxattr(path)}
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return {}


def _copy_attributes(source: Path, target: Path) -> None:
    """The ACL is one of them. Without it, the mode's mask would pass for the group's rights."""
    wanted, present = _attributes(source), _attributes(target)
    for name in present.keys() - wanted.keys():  # A new file inherits its folder's ACL.
        os.removexattr(target, name)
    # The ACL goes last, since it may take away the right to set the others.
    for name in sorted(wanted, key=lambda name: name.startswith("system.")):
        if present.get(name) != wanted[name]:
            os.setxattr(target, name, wanted[name])


def replace(path: Path, data: bytes) -> None:
    """Leaves either the old file or the new one, whatever happens. A link stays a link."""
    target = path.resolve()
    status = target.stat()
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".migrate-")
    temporary = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(PermissionError):  # Only root may give a file away.
                os.chown(temporary, *owner)
        _copy_attributes(target, temporary)
        temporary.chmod(stat.S_IMODE(status.st_mode))
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
