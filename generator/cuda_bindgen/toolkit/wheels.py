"""Turns NVIDIA's wheels, fetched through pip or lying in a folder, into a cached toolkit."""

import csv
import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import HOST, platform_options
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import Library

_CACHE_FORMAT = "v1"
# pip goes on without an index that fails, and says why only in its log. A 404 is an answer.
_INDEX_FAILURE = re.compile(r"Could not fetch URL (?P<url>\S+): (?!404 )(?P<reason>.*) - skipping")
_UNREACHABLE = "cannot reach the package index"


def cache(machine: str = HOST) -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base) / "cuda-bindgen" / f"toolkits-{_CACHE_FORMAT}" / machine


@contextmanager
def staging_for(folder: Path) -> Iterator[Path]:
    """An empty folder beside `folder`, which one process has at a time."""
    staging = folder.with_name(f".{folder.name}.partial")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f".{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(staging, ignore_errors=True)  # A killed run leaves one.
        staging.mkdir()
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def unpack(wheel: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder)
    except zipfile.BadZipFile as error:
        raise BindgenError(f"{wheel} is damaged: {error}") from None


def _move_in(unpacked: Path, folder: Path) -> None:
    """Moves the metadata last, since it marks a wheel as complete."""
    metadata = list(unpacked.glob("*.dist-info"))
    for file in list(unpacked.rglob("*")):
        if file.is_file() and file.parent not in metadata and file.parents[1] not in metadata:
            target = folder / file.relative_to(unpacked)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
    for each in metadata:
        for remnant in folder.glob(f"{each.name.partition('-')[0]}-*.dist-info"):
            shutil.rmtree(remnant)
        each.replace(folder / each.name)


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _is_whole(metadata: Path) -> bool:
    """Whether a wheel's files are all there. Cleaners of caches delete those that seem unused."""
    try:
        rows = csv.reader((metadata / "RECORD").read_text(encoding="utf-8").splitlines())
    except FileNotFoundError:
        return False
    return all((metadata.parent / row[0]).exists() for row in rows if row)


def _lacking(names: Sequence[str], folder: Path) -> list[str]:
    whole = filter(_is_whole, folder.glob("*.dist-info"))
    present = {_normal(each.name.partition("-")[0]) for each in whole}
    return [name for name in names if _normal(name) not in present]


def download(requirements: Sequence[str], folder: Path, *options: str) -> str:
    """Returns pip's complaint, if it has one."""
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    command += ["--disable-pip-version-check", "--dest", str(folder), *options, *requirements]
    with tempfile.NamedTemporaryFile("r", encoding="utf-8", errors="replace") as log:
        done = subprocess.run(
            [*command, "--log", log.name], capture_output=True, text=True, check=False
        )
        if not done.returncode:
            return ""
        if failure := _INDEX_FAILURE.search(log.read()):
            return f"{_UNREACHABLE} at {failure['url']}: {failure['reason']}"
    return (done.stderr.strip().splitlines() or ["no message"])[-1]


def _download_release(
    names: Sequence[str], major: int, minor: int, folder: Path, *options: str
) -> None:
    """A part that NVIDIA did not publish anew for a release keeps its earlier number."""
    complaint = download([f"{name}=={major}.{minor}.*" for name in names], folder, *options)
    if complaint and not complaint.startswith(_UNREACHABLE):
        earlier = [f"{name}>={major},<{major}.{minor + 1}" for name in names]
        complaint = download(earlier, folder, *options)
    if complaint:
        raise BindgenError(f"pip could not fetch CUDA {major}.{minor}: {complaint}")


def fetch(version: str, libraries: Sequence[Library], machine: str = HOST) -> Path:
    """The folder that holds the libraries' wheels for a release such as 13.0."""
    major, minor = map(int, version.split("."))
    names = list(dict.fromkeys(name for each in libraries for name in each.wheels_of(major, minor)))
    if not names:
        raise BindgenError(f"the rules name no wheels for CUDA {major}; give --toolkit a folder")
    folder, options = cache(machine) / f"{major}.{minor}", platform_options(machine)
    if not _lacking(names, folder):
        return folder
    with staging_for(folder) as staging:
        if not (lacking := _lacking(names, folder)):
            return folder
        notice(f"fetching {len(lacking)} wheels of CUDA {version} into {folder}")
        # The first wheel holds the version header, so it must be of this very release.
        if names[0] in lacking:
            lacking.remove(names[0])
            if complaint := download([f"{names[0]}=={major}.{minor}.*"], staging, *options):
                raise BindgenError(f"pip could not fetch CUDA {version}: {complaint}")
        if lacking:
            _download_release(lacking, major, minor, staging, *options)
        for wheel in sorted(staging.glob("*.whl")):
            name, release = wheel.name.split("-")[:2]
            if not f"{release}.".startswith(f"{major}.{minor}."):
                notice(f"there is no {name} {version}, so using {release}")
            unpack(wheel, staging / name)
            _move_in(staging / name, folder)
    return folder


def unpack_folder(place: Path, machine: str) -> Path | None:
    """The folder into which the .whl files of `place` are unpacked, if it has NVIDIA's."""
    endings = (f"_{machine}", "-any")
    wheels = sorted(place.glob("nvidia_*.whl"))
    if not wheels:
        return None
    wheels = [wheel for wheel in wheels if wheel.stem.endswith(endings)]
    if not wheels:
        raise BindgenError(f"no wheel in {place} is for {machine} Linux")
    by_name: dict[str, Path] = {}
    for wheel in wheels:
        if (other := by_name.setdefault(wheel.name.partition("-")[0], wheel)) != wheel:
            raise BindgenError(f"{place} has both {other.name} and {wheel.name}; keep one")
    state = [(wheel.name, wheel.stat().st_size, wheel.stat().st_mtime_ns) for wheel in wheels]
    folder = cache(machine) / f"wheels-{hashlib.sha256(repr(state).encode()).hexdigest()[:16]}"
    with staging_for(folder) as staging:
        if _lacking(list(by_name), folder):
            notice(f"unpacking the wheels of {place} into {folder}")
            for wheel in wheels:
                unpack(wheel, staging)
            shutil.rmtree(folder, ignore_errors=True)
            staging.rename(folder)
    return folder
