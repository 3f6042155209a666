"""An Arm Python under qemu-user, with our wheel for it. Nothing here needs root."""

import importlib.metadata
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import cuda_bindgen
import cuda_bindgen_compat
from cuda_bindgen import machines, planner, toolkit
from support.cache import CACHE, cached
from support.interpreters import run

MACHINE = "aarch64"
RELEASE = toolkit.DEFAULT_VERSION
_CC = f"{machines.triple(MACHINE)}-gcc"
_CXX = f"{machines.triple(MACHINE)}-g++"
_EMULATOR = f"qemu-{MACHINE}"
_DEBIAN_PYTHON = "/usr/bin/python3"  # Of the same version as the Arm one.
_DEBIAN_PACKAGES = ["python3", "libpython3-dev", "libstdc++6"]
_TEST_TOOLS = ["hypothesis", "numpy", "nvidia-ml-py", "pycparser", "pytest"]
_TEST_TOOLS += importlib.metadata.requires("cuda-bindgen")


def _unpack_debian(folder: Path) -> None:
    """apt takes this machine's sources, but a state of its own."""
    for part in ("state/lists/partial", "cache/archives/partial"):
        (folder / part).mkdir(parents=True)
    (folder / "status").touch()
    settings = {
        "APT::Architecture": "arm64",
        "APT::Architectures": "arm64",
        "Dir::State": folder / "state",
        "Dir::State::status": folder / "status",
        "Dir::Cache": folder / "cache",
    }
    apt = ["apt-get", "--yes", *(f"-o{key}={value}" for key, value in settings.items())]
    run(*apt, "update")
    run(*apt, "install", "--download-only", "--no-install-recommends", *_DEBIAN_PACKAGES)
    for package in (folder / "cache" / "archives").glob("*.deb"):
        run("dpkg", "--extract", package, folder / "root")


def debian_root() -> Path:
    if machines.HOST == MACHINE:
        pytest.skip("this machine is Arm, so the other tests show it")
    for program in ("apt-get", _DEBIAN_PYTHON, _CXX, _EMULATOR):
        if shutil.which(program) is None:
            pytest.skip(f"there is no {program}; ./dev test --large installs it on Debian")
    return cached("arm-root", _DEBIAN_PACKAGES, _unpack_debian) / "root"


def build_wheel(root: Path) -> Path:
    work = CACHE / "arm-wheel"
    shutil.rmtree(work / "dist", ignore_errors=True)
    command = [sys.executable, "-m", "cuda_bindgen", "build", "--strict", "--toolkit", RELEASE]
    command += ["--target", MACHINE, "--target-python", root / "usr", "--python", _DEBIAN_PYTHON]
    run(*command, "--work-dir", work, "--out", work / "dist")
    return next((work / "dist").glob("*.whl"))


def _emulator(root: Path) -> list[str]:
    return [shutil.which(_EMULATOR), "-L", str(root)]


def python_with(root: Path, wheel: Path) -> Path:
    """A script stands in for the program, so that the tests' own subprocesses are emulated too."""
    program = (root / "usr" / "bin" / "python3").resolve()

    def install(folder: Path, *arguments: object) -> None:
        pip = [sys.executable, "-m", "pip", "--python", _DEBIAN_PYTHON, "install", "--upgrade"]
        pip += ["--only-binary=:all:", *machines.platform_options(MACHINE)]
        run(*pip, "--target", folder / "lib" / program.name / "site-packages", *arguments)

    def make(folder: Path) -> None:
        (folder / "pyvenv.cfg").write_text(f"home = {program.parent}\n")
        (folder / "bin").mkdir()
        command = f'{shlex.join(_emulator(root))} -0 "$0" {shlex.quote(str(program))}'
        (folder / "bin" / "python").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / "bin" / "python").chmod(0o755)
        install(folder, f"{wheel}[all]", *_TEST_TOOLS)
        for package in (cuda_bindgen, cuda_bindgen_compat):
            link = folder / "lib" / program.name / "site-packages" / package.__name__
            link.symlink_to(package.__path__[0])

    inputs = [root, wheel.read_bytes(), cuda_bindgen.__path__[0], _TEST_TOOLS]
    return cached("arm-python", inputs, make) / "bin" / "python"


def variables(root: Path) -> dict[str, str]:
    """Under these, the tests make their fakes for Arm."""
    wheels = toolkit.find_toolkit(RELEASE, planner.shipped_libraries(), MACHINE).roots[0]
    emulator = shlex.join(_emulator(root))
    return {"CC": _CC, "CXX": _CXX, "EMULATOR": emulator, "CUDA_HOME": str(wheels)}
