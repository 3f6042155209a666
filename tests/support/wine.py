"""Windows' Python under Wine, with our wheel for it or with NVIDIA's. Nothing here needs root."""

import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import pytest

import cuda_bindgen_compat
from cuda_bindgen import machines, planner, toolkit
from cuda_bindgen.toolkit.graphics import with_linux_headers
from support.cache import CACHE, TESTS, cached, refresh_once
from support.interpreters import run
from support.wheels import NEWEST_RELEASE

PYTHON = "3.12"
REFERENCE = "13.5.1"
_CC = f"{machines.triple(machines.WINDOWS)}-gcc-posix"
_WORK = CACHE / "windows-wheel"
_TEST_TOOLS = ["colorama", "hypothesis", "jinja2", "numpy", "nvidia-ml-py", "pycparser", "pytest"]
_TEST_TOOLS += ["cattrs", "filelock", "libcst", "packaging", "pip"]
# Wine's wbemprox ends the process in platform.machine(), and its ucrtbase does in NumPy.
# Its explorer.exe would keep the pipes of the program that started it open.
_OFF = "mscoree,mshtml,wbemprox,explorer.exe,winedbg.exe,winemenubuilder.exe"
_SETTINGS = {
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": f"{_OFF}=;ucrtbase=n,b",
    "LC_ALL": "C.UTF-8",
}
# A line of a .pth file, which stands in for LD_LIBRARY_PATH.
_LOAD_FAKES = (
    "import os; [__import__('ctypes').CDLL(path)"
    " for path in os.environ.get('TEST_LIBRARIES', '').split(';') if path]\n"
)


def path(file: Path | str) -> str:
    """As Windows programs write it."""
    return "Z:" + str(file).replace("/", "\\")


def _download(folder: Path, *requirements: object) -> None:
    options = [*machines.platform_options(machines.WINDOWS), f"--python-version={PYTHON}"]
    options += ["--only-binary=:all:", f"--dest={folder}"]
    run(sys.executable, "-m", "pip", "download", *options, *requirements)


@functools.cache
def base_python() -> Path:
    """The folder of conda-forge's Python, which is built with MSVC."""
    for program in ("wine", _CC, "micromamba"):
        if shutil.which(program) is None:
            pytest.skip(f"there is no {program}; see CONTRIBUTING.md")

    def make(folder: Path) -> None:
        options = ["--yes", "--platform=win-64", "--override-channels", "--channel=conda-forge"]
        run("micromamba", "create", *options, "--prefix", folder / "python", f"python={PYTHON}")
        pip = [sys.executable, "-m", "pip", "install", "--only-binary=:all:", "--no-compile"]
        pip += [*machines.platform_options(machines.WINDOWS), f"--python-version={PYTHON}"]
        site = folder / "python" / "Lib" / "site-packages"
        run(*pip, "--target", site, *_TEST_TOOLS)
        (site / "fakes.pth").write_text(_LOAD_FAKES)
        (site / "cuda_bindgen_compat").symlink_to(cuda_bindgen_compat.__path__[0])

    inputs = [PYTHON, _TEST_TOOLS, _LOAD_FAKES, cuda_bindgen_compat.__path__[0]]
    return cached("windows-python", inputs, make) / "python"


def _start(*command: str, prefix: Path) -> None:
    """Wine's services outlive the first program, and would keep its pipes open."""
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    variables = os.environ | _SETTINGS | {"WINEPREFIX": str(prefix)}
    subprocess.run(["wine", *command], env=variables, check=True, **streams)


@functools.cache
def _prefix() -> Path:
    def make(folder: Path) -> None:
        _start("winecfg", "-v", "win10", prefix=folder)

    return cached("wine", [run("wine", "--version"), _SETTINGS], make)


@functools.cache
def find_toolkit() -> toolkit.Toolkit:
    libraries = [each for each in planner.shipped_libraries() if each.exists_on(machines.WINDOWS)]
    found = toolkit.find_toolkit(NEWEST_RELEASE, libraries, machines.WINDOWS)
    return with_linux_headers(found, libraries)


def variables() -> dict[str, str]:
    """Under these Wine runs, and the tests in it make their fakes for Windows."""
    _start("cmd", "/c", "exit", prefix=_prefix())
    of_linux = ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "PIP_", "PYTEST_")
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith(of_linux)},
        **_SETTINGS,
        "WINEPREFIX": str(_prefix()),
        "PYTHONPATH": path(TESTS),
        "PYTHONUTF8": "1",
        "CC": shutil.which(_CC),
        "TEST_TOOLKIT": path(find_toolkit().roots[0] / "nvidia"),
        "CPATH": os.pathsep.join(map(str, find_toolkit().include_folders)),
        "TEST_HEADERS": path(_WORK / "source" / "headers"),
    }


def run_wine(*command: object, cwd: Path = TESTS.parent, **more: str) -> str:
    words = [path(each) if isinstance(each, Path) else each for each in command]
    return run("wine", *words, cwd=cwd, env=variables() | more, stdin=subprocess.DEVNULL)


def build_wheel(work: Path = _WORK, options: Sequence[object] = ("--legacy=deprecated",)) -> Path:
    def build() -> None:
        shutil.rmtree(work / "dist", ignore_errors=True)
        command = [sys.executable, "-m", "cuda_bindgen", "build", "--strict", "--target=windows"]
        command += ["--target-python", base_python(), "--toolkit", NEWEST_RELEASE, *options]
        run(*command, "--no-build-isolation", "--work-dir", work, "--out", work / "dist")

    refresh_once(work, build)
    return next((work / "dist").glob("*.whl"))


def install(python: Path, *arguments: object) -> None:
    run_wine(python, "-m", "pip", "install", "--no-index", "--no-compile", *arguments)


def environment(name: str, *requirements: str) -> Path:
    """The Python of one that has these, each at its newest, and the tools for tests."""

    def make(folder: Path) -> None:
        home = folder / "an énvironment 名"
        options = ["--without-pip", "--system-site-packages"]
        run_wine(base_python() / "python.exe", "-m", "venv", *options, home)
        _download(folder / "wheels", *requirements)
        install(home / "Scripts" / "python.exe", *(folder / "wheels").iterdir())
        shutil.rmtree(folder / "wheels")

    return next(
        cached(f"windows-{name}", [base_python(), requirements], make).glob("*/Scripts/python.exe")
    )


def our_python() -> Path:
    """That of an environment with our wheel, NVIDIA's libraries and the newest cuda.core."""
    wheel = build_wheel()
    python = environment("ours", f"{wheel}[all]", "cuda-core")
    refresh_once(
        python.parents[1], lambda: install(python, "--force-reinstall", "--no-deps", wheel)
    )
    return python


def nvidia_python() -> Path:
    return environment("nvidia", f"cuda-bindings=={REFERENCE}")
