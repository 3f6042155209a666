"""Finds the header of a library that need not come with the toolkit."""

import re
import time
from dataclasses import dataclass, replace
from importlib.metadata import Distribution
from pathlib import Path

from packaging.metadata import parse_email
from packaging.requirements import Requirement
from packaging.version import Version

from cuda_bindgen import pip
from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import HOST
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import Library
from cuda_bindgen.toolkit.layout import Toolkit
from cuda_bindgen.toolkit.wheels import cache, staging_for

TOOLKIT = "toolkit"
META_WHEEL = "cuda-toolkit"
_SECONDS_BETWEEN_CHECKS = 24 * 60 * 60
_PATIENCE = ("--retries=1", "--timeout=15")
_VERSION = re.compile(r"\d+(\.\d+)+")


@dataclass(frozen=True)
class Header:
    path: Path
    origin: str  # In words that hold no path, since they go into the package.
    release: tuple[int, ...] = ()
    completes_toolkit: bool = False  # The user did not ask for it, and the toolkit lacks it.


def _cached(library: Library, version: str = "") -> Header | None:
    """The newest that was fetched before, of those whose version starts so."""
    found = {
        tuple(map(int, path.parent.name.split("."))): path
        for path in (cache() / library.newest_wheel).glob(f"*/{library.headers[0]}")
        if _VERSION.fullmatch(path.parent.name)
        and (not version or f"{path.parent.name}.".startswith(f"{version}."))
    }
    if not found:
        return None
    path = found[max(found)]
    return Header(path, f"{library.newest_wheel} {path.parent.name}", max(found))


def _fetch(library: Library, version: str = "") -> None:
    """Puts the header into the cache."""
    wheel, name = library.newest_wheel, library.headers[0]
    with staging_for(cache() / wheel) as staging:
        wanted = [f"{wheel}=={version}.*" if version else wheel, *_PATIENCE]
        pip.install(f"fetch {wheel} {version}".strip(), library.machine or HOST, staging, wanted)
        found = Version(Distribution.at(next(staging.glob("*.dist-info"))).version).base_version
        if (header := next(staging.rglob(name), None)) is None:
            raise BindgenError(f"{wheel} {found} has no {name}")
        (cache() / wheel / found).mkdir(parents=True, exist_ok=True)
        header.replace(cache() / wheel / found / name)


def _of_toolkit(library: Library, toolkit: Toolkit) -> Header | None:
    path = toolkit.header(library.headers[0])
    release = toolkit.major, toolkit.minor
    return Header(path, f"the toolkit, {toolkit.version}", release) if path else None


def _newest(library: Library, toolkit: Toolkit) -> Header | None:
    stamp, name = cache() / library.newest_wheel / "checked", library.headers[0]
    is_fresh = stamp.exists() and 0 <= time.time() - stamp.stat().st_mtime < _SECONDS_BETWEEN_CHECKS
    if is_fresh and (header := _cached(library)):
        return header
    try:
        _fetch(library)
    except BindgenError as error:
        notice(f"warning: {error}")
    else:
        stamp.touch()
        return _cached(library)
    choices = [each for each in (_cached(library), _of_toolkit(library, toolkit)) if each]
    header = max(choices, key=lambda each: each.release, default=None)
    cost = (
        f"{library.name} comes from the {name} of {header.origin}. Clients that read newer "
        "names may fail at import"
        if header
        else f"the toolkit has no {name}. Clients that need {library.name} will fail at import"
    )
    notice(f"{cost}. To name a header, pass --header {library.name}=FILE")
    return header


def _pinned_wheel(extra: str, toolkit: Toolkit) -> tuple[str, str]:
    """The name and version of the wheel that an extra of the toolkit's release installs."""
    kept = cache() / META_WHEEL / toolkit.version
    if not kept.is_file():
        with staging_for(kept.parent) as staging:
            wanted = [f"{META_WHEEL}=={toolkit.version}.*", *_PATIENCE]
            pip.install(f"fetch {META_WHEEL} {toolkit.version}", HOST, staging, wanted)
            kept.parent.mkdir(exist_ok=True)
            next(staging.glob("*.dist-info/METADATA")).replace(kept)
    for pin in map(Requirement, parse_email(kept.read_bytes())[0].get("requires_dist", [])):
        if pin.marker and pin.marker.evaluate({"extra": extra}):
            return pin.name, next(iter(pin.specifier)).version.removesuffix(".*")
    raise BindgenError(f"{META_WHEEL} {toolkit.version} has no extra {extra}")


def _of_version(library: Library, toolkit: Toolkit, version: str = "") -> Header | None:
    if library.toolkit_extra:
        name, pinned = _pinned_wheel(library.toolkit_extra, toolkit)
        library, version = replace(library, newest_wheel=name), version or pinned
    if _cached(library, version) is None:
        _fetch(library, version)
    return _cached(library, version)


def _completing(library: Library, toolkit: Toolkit) -> Header | None:
    try:
        header = _of_version(library, toolkit)
    except BindgenError as error:
        notice(f"warning: {error}\nTo name a header, pass --header {library.name}=FILE")
        return None
    return header and replace(header, completes_toolkit=True)


def find_header(library: Library, toolkit: Toolkit, wanted: str | None) -> Header | None:
    """`wanted` is a file, its folder, a version of the wheel, "toolkit", or None to choose."""
    name = library.headers[0]
    if wanted is None and library.toolkit_extra:
        return _of_toolkit(library, toolkit) or _completing(library, toolkit)
    if wanted is None:
        return _newest(library, toolkit)
    if wanted == TOOLKIT:
        return _of_toolkit(library, toolkit)
    if _VERSION.fullmatch(wanted) and not Path(wanted).exists():
        return _of_version(library, toolkit, wanted)
    path = Path(wanted) / name if Path(wanted).is_dir() else Path(wanted)
    if not path.is_file():
        raise BindgenError(f"--header {library.name}: there is no file {path}")
    if path.name != name:
        raise BindgenError(f"--header {library.name}: {path} must be named {name}")
    return Header(path.absolute(), "--header")
