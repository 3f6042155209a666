"""Writes a source tree into a folder without harming what else is there.

A manifest lists the files that are ours. Only those are ever replaced or removed, and one whose
content is the same is left alone, so a build after it has little to do.
"""

import contextlib
import os
import shutil
import signal
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from filelock import FileLock

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.render import Tree

_MANIFEST = ".cuda-bindgen"
_MANIFEST_HEADING = "# cuda-bindgen manifest, format 1: the next run may replace these files"
_STAGING = ".cuda-bindgen-staging"
_LOCK = ".cuda-bindgen-lock"
_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other runs out of an existing folder."""
    with FileLock(folder / _LOCK):
        try:
            yield
        finally:
            (folder / _LOCK).unlink()  # A run that waits for it then makes a new one.


def _owned_files(folder: Path) -> set[str]:
    manifest = folder / _MANIFEST
    if manifest.is_file():
        heading, *names = manifest.read_text(errors="replace").splitlines() or [""]
        if heading == _MANIFEST_HEADING:
            paths = map(PurePosixPath, filter(None, names))
            return {
                str(path) for path in paths if not path.is_absolute() and ".." not in path.parts
            }
    if any(entry.name not in (_STAGING, _LOCK) for entry in folder.iterdir()):
        raise BindgenError(
            f"{folder} holds files that cuda-bindgen did not write; give a new or empty folder"
        )
    return set()


def _write_manifest(folder: Path, names: Iterable[str]) -> None:
    staged = folder / _STAGING / _MANIFEST
    staged.write_text("\n".join([_MANIFEST_HEADING, *sorted(names), ""]))
    staged.replace(folder / _MANIFEST)


def _remove(folder: Path, name: str) -> None:
    (folder / name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        for parent in PurePosixPath(name).parents[:-1]:
            (folder / parent).rmdir()


def _refuse_obstacles(folder: Path, tree: Tree, owned: set[str]) -> None:
    """Finds whatever would stop the update halfway, before it starts."""
    parents = {folder / parent for name in tree for parent in PurePosixPath(name).parents}
    obstacles = [
        *(folder / name for name in tree.keys() - owned if os.path.lexists(folder / name)),
        *(folder / name for name in owned if (folder / name).is_dir()),
        *(path for path in parents if os.path.lexists(path) and not path.is_dir()),
    ]
    if obstacles:
        raise BindgenError(f"{min(obstacles)} is in the way, and cuda-bindgen did not write it")


def _update(folder: Path, tree: Tree) -> None:
    owned = _owned_files(folder)
    _refuse_obstacles(folder, tree, owned)
    changed = [
        name
        for name, content in tree.items()
        if not (folder / name).is_file() or (folder / name).read_bytes() != content
    ]
    staging = folder / _STAGING
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    try:
        for index, name in enumerate(changed):
            (staging / str(index)).write_bytes(tree[name])
        _write_manifest(folder, owned | tree.keys())
        for name in changed:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        # No file of the tree has changed yet, and renaming takes no room.
        for index, name in enumerate(changed):
            (staging / str(index)).replace(folder / name)
        for name in owned - tree.keys():
            _remove(folder, name)
        _write_manifest(folder, tree)
    finally:
        shutil.rmtree(staging)


def write_tree(tree: Tree, folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise BindgenError(f"{folder} is a file; give a new or empty folder")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    try:
        with locked(folder):
            signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)  # They wait for the whole tree.
            _update(folder, tree)
    finally:
        if is_new:
            with contextlib.suppress(OSError):  # It goes only if nothing was written.
                folder.rmdir()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
