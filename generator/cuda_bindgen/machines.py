"""The processors that bindings are made for."""

import platform

HOST = platform.machine()
MACHINES = ("x86_64", "aarch64")
_GLIBC_MINORS = range(60, 16, -1)


def triple(machine: str) -> str:
    """What compilers, CPython and Debian's folders call that machine."""
    return f"{machine}-linux-gnu"


def platform_options(machine: str) -> list[str]:
    """The options with which pip chooses that machine's wheels. It does not widen a tag itself."""
    if machine == HOST:
        return []
    tags = [*(f"manylinux_2_{minor}" for minor in _GLIBC_MINORS), "manylinux2014", "linux"]
    return [f"--platform={tag}_{machine}" for tag in tags]
