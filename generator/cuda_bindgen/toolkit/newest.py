"""Finds the header of a library that need not come with the toolkit."""

import re
import time
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import HOST, platform_options
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import Library
from cuda_bindgen.toolkit.layout import Toolkit
from cuda_bindgen.toolkit.wheels import cache, download, staging_for, unpack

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


def _fetch(library: Library, version: str = "") -> str:
    """Puts the header into the cache. Returns the complaint, if there is one."""
    folder, name = cache() / library.newest_wheel, library.headers[0]
    requirement = library.newest_wheel + (f"=={version}.*" if version else "")
    options = [*_PATIENCE, *platform_options(library.machine or HOST)]
    with staging_for(folder) as staging:
        if complaint := download([requirement], staging, *options):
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
    return (
        Header(path, f"the toolkit, {toolkit.version}", (toolkit.major, toolkit.minor))
        if path
        else None
    )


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
    header = max(choices, key=lambda each: each.release, default=None)
    cost = (
        f"so {library.name} comes from the {name} of {header.origin}. Clients that read newer "
        "names may fail at import"
        if header
        else f"and the toolkit has no {name}. Clients that need {library.name} will fail at import"
    )
    notice(f"{problem}, {cost}. To name a header, pass --header {library.name}=FILE")
    return header


def _pinned_wheel(extra: str, toolkit: Toolkit) -> tuple[str, str]:
    """The name and version of the wheel that an extra of the toolkit's release installs."""
    kept = cache() / META_WHEEL / toolkit.version
    if not kept.is_file():
        with staging_for(kept.parent) as staging:
            if complaint := download([f"{META_WHEEL}=={toolkit.version}.*"], staging, *_PATIENCE):
                raise BindgenError(
                    f"pip could not fetch {META_WHEEL} {toolkit.version}: {complaint}"
                )
            with zipfile.ZipFile(next(staging.glob("*.whl"))) as wheel:
                name = next(each for each in wheel.namelist() if each.endswith("/METADATA"))
                kept.parent.mkdir(exist_ok=True)
                Path(wheel.extract(name, staging)).replace(kept)
    pin = rf"^Requires-Dist: ([\w-]+)==(\d+(?:\.\d+)+).* extra == .{extra}.$"
    if found := re.search(pin, kept.read_text("utf-8"), re.MULTILINE):
        return found[1], found[2]
    raise BindgenError(f"{META_WHEEL} {toolkit.version} has no extra {extra}")


def _of_version(library: Library, version: str) -> Header | None:
    if _cached(library, version) is None and (complaint := _fetch(library, version)):
        raise BindgenError(f"pip could not fetch {library.newest_wheel} {version}: {complaint}")
    return _cached(library, version)


def _of_release(library: Library, toolkit: Toolkit, version: str = "") -> Header | None:
    name, pinned = _pinned_wheel(library.toolkit_extra, toolkit)
    return _of_version(replace(library, newest_wheel=name), version or pinned)


def _completing(library: Library, toolkit: Toolkit) -> Header | None:
    try:
        header = _of_release(library, toolkit)
    except BindgenError as error:
        notice(f"warning: {error}. To name a header, pass --header {library.name}=FILE")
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
        return (
            _of_release(library, toolkit, wanted)
            if library.toolkit_extra
            else _of_version(library, wanted)
        )
    path = Path(wanted) / name if Path(wanted).is_dir() else Path(wanted)
    if not path.is_file():
        raise BindgenError(f"--header {library.name}: there is no file {path}")
    if path.name != name:
        raise BindgenError(f"--header {library.name}: {path} must be named {name}")
    return Header(path.absolute(), "--header")
