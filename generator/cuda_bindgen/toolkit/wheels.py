"""Turns NVIDIA's wheels, fetched through pip or lying in a folder, into a cached toolkit."""

import csv
import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import Distribution
from pathlib import Path

from filelock import FileLock
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from cuda_bindgen import pip
from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import HOST, WINDOWS, tag_ending
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import Library

_CACHE_FORMAT = "v1"


def cache(machine: str = HOST) -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base) / "cuda-bindgen" / f"toolkits-{_CACHE_FORMAT}" / machine


@contextmanager
def staging_for(folder: Path) -> Iterator[Path]:
    """A free name beside `folder`, which one process has at a time."""
    staging = folder.with_name(f".{folder.name}.partial")
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        shutil.rmtree(staging, ignore_errors=True)  # A killed run leaves one.
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _is_whole(metadata: Path) -> bool:
    """Whether a wheel's files are all there. Cleaners of caches delete those that seem unused."""
    if not all((metadata / name).is_file() for name in ("METADATA", "RECORD")):
        return False
    rows = csv.reader((metadata / "RECORD").read_text(encoding="utf-8").splitlines())
    # pip records a script by a path that holds only during the install.
    return all((metadata.parent / row[0]).exists() for row in rows if row and ".." not in row[0])


def _lacking(names: Iterable[str], folder: Path) -> list[str]:
    whole = filter(_is_whole, folder.glob("*.dist-info"))
    present = {canonicalize_name(Distribution.at(each).name) for each in whole}
    return [name for name in names if canonicalize_name(name) not in present]


def _move_in(staging: Path, folder: Path) -> None:
    """Adds to the folder, since another run may be reading the wheels that it has."""
    for remnant in [each for each in folder.glob("*.dist-info") if not _is_whole(each)]:
        shutil.rmtree(remnant)
    shutil.copytree(staging, folder, copy_function=os.replace, dirs_exist_ok=True)


def fetch(version: str, libraries: Sequence[Library], machine: str = HOST) -> Path:
    """The folder that holds the libraries' wheels for a release such as 13.0."""
    major, minor = map(int, version.split("."))
    names = list(dict.fromkeys(name for each in libraries for name in each.wheels_of(major, minor)))
    if not names:
        raise BindgenError(f"the rules name no wheels for CUDA {major}; give --toolkit a folder")
    folder = cache(machine) / f"{major}.{minor}"
    if not _lacking(names, folder):
        return folder
    with staging_for(folder) as staging:
        if not (lacking := _lacking(names, folder)):
            return folder
        notice(f"fetching {len(lacking)} wheels of CUDA {version} into {folder}")
        # The first wheel holds the version header, so it must be of this very release. Another
        # part that NVIDIA did not publish anew keeps its earlier number.
        wanted = [
            f"{name}>={major}.{minor if name == names[0] else 0},<{major}.{minor + 1}"
            for name in lacking
        ]
        pip.install(f"fetch CUDA {version}", machine, staging, wanted)
        for wheel in map(Distribution.at, sorted(staging.glob("*.dist-info"))):
            if not f"{wheel.version}.".startswith(f"{major}.{minor}."):
                notice(f"there is no {wheel.name} {version}, so using {wheel.version}")
        _move_in(staging, folder)
    return folder


def fetch_headers(requirement: str, machine: str) -> list[Path]:
    """The `include` folders of what a requirement installs. The rest of that is not kept."""
    folder = cache(machine) / f"headers-{hashlib.sha256(requirement.encode()).hexdigest()[:16]}"
    with staging_for(folder) as staging:
        if not folder.is_dir():
            notice(f"fetching the headers of {requirement} into {folder}")
            pip.install(
                f"fetch {requirement}", machine, staging / "all", [requirement], alone=False
            )
            (staging / "kept").mkdir()
            found = [*staging.glob("all/*/include"), *sorted(staging.glob("all/*/*/include"))]
            for index, headers in enumerate(found):
                headers.rename(staging / "kept" / str(index))
            (staging / "kept").rename(folder)
    return sorted(folder.iterdir())


def unpack_folder(place: Path, machine: str) -> Path | None:
    """The folder into which the .whl files of `place` are unpacked, if it has NVIDIA's."""
    if not (found := sorted(place.absolute().glob("nvidia_*.whl"))):
        return None
    wheels: dict[str, Path] = {}
    for wheel in found:
        try:
            name, _, _, tags = parse_wheel_filename(wheel.name)
        except InvalidWheelFilename as error:
            raise BindgenError(f"{place}: {error}") from None
        is_fit = any(tag.platform.endswith((tag_ending(machine), "any")) for tag in tags)
        if is_fit and (other := wheels.setdefault(name, wheel)) != wheel:
            raise BindgenError(f"{place} has both {other.name} and {wheel.name}; keep one")
    if not wheels:
        title = "Windows" if machine == WINDOWS else f"{machine} Linux"
        raise BindgenError(f"no wheel in {place} is for {title}")
    state = [(each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in wheels.values()]
    folder = cache(machine) / f"wheels-{hashlib.sha256(repr(state).encode()).hexdigest()[:16]}"
    with staging_for(folder) as staging:
        if lacking := [wheels[name] for name in _lacking(wheels, folder)]:
            notice(f"unpacking the wheels of {place} into {folder}")
            pip.install(f"unpack the wheels of {place}", machine, staging, lacking)
            _move_in(staging, folder)
    return folder
