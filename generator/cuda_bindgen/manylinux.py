"""Gives a built wheel the manylinux tag that it has earned."""

import subprocess
import sys
from pathlib import Path

from packaging import tags, utils

from cuda_bindgen.machines import HOST, WINDOWS
from cuda_bindgen.messages import notice


def _is_installable_here(wheel: Path) -> bool:
    """A compiler that is newer than its system earns a tag which that system's pip refuses."""
    earned = {tag.platform for tag in utils.parse_wheel_filename(wheel.name)[3]}
    return not earned.isdisjoint(tags.platform_tags())


def tagged(wheel: Path, machine: str, environment: dict[str, str]) -> Path:
    """A copy of the wheel under that tag, or else the wheel itself, with a notice."""
    if machine == WINDOWS:
        return wheel
    folder = wheel.parent / "manylinux"
    # With no patcher, auditwheel fails where it would have to add a library.
    command = [sys.executable, "-m", "auditwheel", "repair", "--patcher=none"]
    command += [f"--wheel-dir={folder}", str(wheel)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    copy = next(folder.glob("*-manylinux*.whl"), None)
    if done.returncode != 0 or copy is None:
        reason = f"auditwheel gives it no manylinux tag:\n{done.stderr.strip()}"
    elif machine == HOST and not _is_installable_here(copy):
        reason = f"this system's pip would refuse {copy.name}: the compiler is too new for it"
    else:
        return copy
    notice(f"warning: {wheel.name} is only for systems like this one, because {reason}")
    return wheel
