"""Completes a toolkit for Windows with the optional headers that only Linux's has.

NVIDIA's package has their names on Windows too, and programs import those.
"""

from collections.abc import Sequence
from dataclasses import replace

from cuda_bindgen import pip
from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import WINDOWS
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import Library
from cuda_bindgen.toolkit.layout import Toolkit
from cuda_bindgen.toolkit.wheels import cache, staging_for


def with_linux_headers(toolkit: Toolkit, libraries: Sequence[Library]) -> Toolkit:
    for library in libraries if toolkit.machine == WINDOWS else ():
        lacking = [name for name in library.optional_headers if toolkit.header(name) is None]
        if not (lacking and (wheels := library.wheels_of(toolkit.major, toolkit.minor))):
            continue
        folder = cache(WINDOWS) / "from-linux" / f"{library.name}-{toolkit.version}"
        try:
            with staging_for(folder) as staging:
                if not all((folder / name).is_file() for name in lacking):
                    wanted = f"{wheels[0]}=={toolkit.version}.*"
                    pip.install(f"fetch {wanted} for Linux", "x86_64", staging, [wanted])
                    folder.mkdir(exist_ok=True)
                    for header in (found for name in lacking for found in staging.rglob(name)):
                        header.replace(folder / header.name)
        except BindgenError as error:
            notice(f"warning: {error}")
        toolkit = replace(toolkit, include_folders=(*toolkit.include_folders, folder))
    return toolkit
