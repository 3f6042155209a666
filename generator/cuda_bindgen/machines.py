"""The machines that bindings are made for: Linux by its processor, and Windows on x86-64."""

import functools
import os
import platform
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from cuda_bindgen import resources

HOST = platform.machine()
WINDOWS = "windows"
MACHINES = ("x86_64", "aarch64", WINDOWS)
_GLIBC_MINORS = range(60, 16, -1)


def triple(machine: str) -> str:
    """What compilers, CPython and Debian's folders call that machine."""
    return "x86_64-w64-mingw32" if machine == WINDOWS else f"{machine}-linux-gnu"


def abi_triple(machine: str) -> str:
    """Headers are read as the compiler of NVIDIA's own libraries reads them."""
    return "x86_64-pc-windows-msvc" if machine == WINDOWS else triple(machine)


def compiler_for(machine: str) -> str:
    usual = "c++" if machine == HOST else f"{triple(machine)}-g++"
    # Debian has two for Windows, and the other may lack threads.
    return os.environ.get("CXX") or (f"{usual}-posix" if shutil.which(f"{usual}-posix") else usual)


def system_of(machine: str) -> str:
    return WINDOWS if machine == WINDOWS else "linux"


def tag_ending(machine: str) -> str:
    """How the platform tags of that machine's wheels end."""
    return "win_amd64" if machine == WINDOWS else f"_{machine}"


@functools.cache
def system_folders(machine: str) -> list[Path]:
    """Where the compiler finds the C library's headers. Without a compiler, small stand-ins."""
    if machine == WINDOWS:  # MinGW's cannot be read as MSVC would read them.
        return [resources.STAND_INS / "libc", resources.STAND_INS / "windows"]
    command = [*shlex.split(compiler_for(machine)), "-xc", "-E", "-v", os.devnull]
    settings = {**os.environ, "LC_ALL": "C", "CPATH": "", "C_INCLUDE_PATH": ""}
    try:
        told = subprocess.run(command, env=settings, capture_output=True, check=False).stderr
    except OSError:
        told = b""
    pattern = rf"(?s)Target: {machine}-.*<\.\.\.> search starts here:\n(.*)\nEnd of search list"
    if found := re.search(pattern, os.fsdecode(told)):
        return [Path(line.strip()).resolve() for line in found[1].splitlines()]
    return [resources.STAND_INS / "libc"]


def platform_options(machine: str) -> list[str]:
    """The options with which pip chooses that machine's wheels. It does not widen a tag itself."""
    if machine == HOST:
        return []
    if machine == WINDOWS:
        return [f"--platform={tag_ending(machine)}"]
    tags = [*(f"manylinux_2_{minor}" for minor in _GLIBC_MINORS), "manylinux2014", "linux"]
    return [f"--platform={tag}_{machine}" for tag in tags]
