"""Finds the header of a library that comes with the driver, and so serves any toolkit."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import Library
from cuda_bindgen.toolkit.layout import Toolkit
from cuda_bindgen.toolkit.wheels import cache, download, staging_for, unpack

TOOLKIT = "toolkit"
_SECONDS_BETWEEN_CHECKS = 24 * 60 * 60
_VERSION = re.compile(r"\d+(\.\d+)+")


@dataclass(frozen=True)
class Header:
    path: Path
    origin: str  # In words that hold no path, since they go into the package.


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
    return Header(path, f"{library.newest_wheel} {path.parent.name}")


def _fetch(library: Library, version: str = "") -> str:
    """Puts the header into the cache. Returns the complaint, if there is one."""
    folder, name = cache() / library.newest_wheel, library.headers[0]
    requirement = library.newest_wheel + (f"=={version}.*" if version else "")
    with staging_for(folder) as staging:
        if complaint := download([requirement], staging, "--retries=1", "--timeout=15"):
            return complaint
        (wheel,) = staging.glob("*.whl")
        unpack(wheel, staging)
        header, found = next(staging.rglob(name), None), _VERSION.match(wheel.name.split("-")[1])
        if header is None or found is None:
            return f"{wheel.name} has no {name}"
        (folder / found[0]).mkdir(parents=True, exist_ok=True)
        header.replace(folder / found[0] / name)
    return ""


def _of_toolkit(library: Library, toolkit: Toolkit) -> Header | None:
    path = toolkit.header(library.headers[0])
    return Header(path, f"the toolkit, {toolkit.version}") if path else None


def _newest(library: Library, toolkit: Toolkit) -> Header | None:
    stamp, name = cache() / library.newest_wheel / "checked", library.headers[0]
    is_fresh = stamp.exists() and 0 <= time.time() - stamp.stat().st_mtime < _SECONDS_BETWEEN_CHECKS
    if is_fresh and (header := _cached(library)):
        return header
    if not (complaint := _fetch(library)):
        stamp.touch()
        return _cached(library)
    problem = f"warning: pip could not fetch {library.newest_wheel} ({complaint})"
    choices = [each for each in (_cached(library), _of_toolkit(library, toolkit)) if each]
    header = max(choices, key=_release_of, default=None)
    cost = (
        f"so {library.name} comes from the {name} of {header.origin}. Clients that read newer "
        "names, such as cuda.core, may fail at import"
        if header
        else f"and the toolkit has no {name}. Clients that need {library.name}, such as cuda.core, "
        "will fail at import"
    )
    notice(f"{problem}, {cost}. To name a header, pass --header {library.name}=FILE")
    return header


def _release_of(header: Header) -> list[int]:
    return [int(part) for part in header.origin.rpartition(" ")[2].split(".")]


def find_header(library: Library, toolkit: Toolkit, wanted: str | None) -> Header | None:
    """`wanted` is a file, its folder, a version of the wheel, "toolkit", or None for the newest."""
    name = library.headers[0]
    if wanted is None:
        return _newest(library, toolkit)
    if wanted == TOOLKIT:
        return _of_toolkit(library, toolkit)
    if _VERSION.fullmatch(wanted) and not Path(wanted).exists():
        if _cached(library, wanted) is None and (complaint := _fetch(library, wanted)):
            raise BindgenError(f"pip could not fetch {library.newest_wheel} {wanted}: {complaint}")
        return _cached(library, wanted)
    path = Path(wanted) / name if Path(wanted).is_dir() else Path(wanted)
    if not path.is_file():
        raise BindgenError(f"--header {library.name}: there is no file {path}")
    if path.name != name:
        raise BindgenError(f"--header {library.name}: {path} must be named {name}")
    return Header(path.absolute(), "--header")
