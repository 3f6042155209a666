"""The processors that bindings are made for."""

import functools
import os
import platform
import re
import shlex
import subprocess
from pathlib import Path

from cuda_bindgen import resources

HOST = platform.machine()
MACHINES = ("x86_64", "aarch64")
_GLIBC_MINORS = range(60, 16, -1)


def triple(machine: str) -> str:
    """What compilers, CPython and Debian's folders call that machine."""
    return f"{machine}-linux-gnu"


def compiler_for(machine: str) -> str:
    return os.environ.get("CXX") or ("c++" if machine == HOST else f"{triple(machine)}-g++")


@functools.cache
def system_folders(machine: str) -> list[Path]:
    """Where the compiler finds the C library's headers. Without a compiler, small stand-ins."""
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
    tags = [*(f"manylinux_2_{minor}" for minor in _GLIBC_MINORS), "manylinux2014", "linux"]
    return [f"--platform={tag}_{machine}" for tag in tags]
