"""The Pythons that wheels are built for, on this machine or another."""

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import HOST, WINDOWS, compiler_for, tag_ending, triple

_OLDEST = (3, 10)
_OLDEST_FREE_THREADED = (3, 14)
_QUESTION = "import sysconfig as s; print(s.get_config_var('SOABI'), s.get_path('include'))"
_ANSWER = re.compile(r"(?P<abi>cpython-3(?P<minor>\d+)(?P<flags>[a-z]*)\S*) (?P<headers>.+)\n")


@dataclass(frozen=True)
class Interpreter:
    program: str  # Runs the build tools, so it is always one of this machine.
    abi: str
    machine: str = HOST
    settings: dict[str, str] = field(default_factory=dict)  # For scikit-build-core.
    environment: dict[str, str] = field(default_factory=dict)


def _ask(name: str) -> tuple[str, re.Match[str]]:
    program = shutil.which(name)
    if program is None:
        raise BindgenError(f"--python: there is no program {name}")
    done = subprocess.run([program, "-c", _QUESTION], capture_output=True, check=False)
    answer = _ANSWER.fullmatch(os.fsdecode(done.stdout))
    if done.returncode != 0:
        raise BindgenError(f"--python: {name} does not run: {os.fsdecode(done.stderr).strip()}")
    if answer is None or (3, int(answer["minor"])) < _OLDEST:
        raise BindgenError(
            f"--python: {name} is not CPython {'.'.join(map(str, _OLDEST))} or later"
        )
    if "t" in answer["flags"] and (3, int(answer["minor"])) < _OLDEST_FREE_THREADED:
        raise BindgenError(f"--python: {name} is free-threaded, so it must be 3.14 or later")
    return os.path.abspath(program), answer  # noqa: PTH100 (resolving would leave its venv)


def _native(name: str) -> Interpreter:
    program, answer = _ask(name)
    if not Path(answer["headers"], "Python.h").is_file():
        raise BindgenError(
            f"--python: {name} has no Python.h in {answer['headers']}. Install its headers "
            "(python3-dev in Debian), or name a Python from uv or conda, which needs no root"
        )
    return Interpreter(program, answer["abi"])


def _cross_compiler(machine: str) -> str:
    compiler = compiler_for(machine)
    try:
        built_for = subprocess.check_output([*shlex.split(compiler), "-dumpmachine"], text=True)
    except (OSError, ValueError, subprocess.CalledProcessError):
        built_for = ""
    if not re.match(
        "x86_64-.*(mingw|windows)" if machine == WINDOWS else f"{machine}-.*linux", built_for
    ):
        package = "mingw-w64-x86_64-posix" if machine == WINDOWS else triple(machine)
        advice = "CXX names it, so unset that and install" if os.environ.get("CXX") else "Install"
        raise BindgenError(
            f"--target: there is no compiler {compiler} for {machine}. {advice} "
            f"g++-{package.replace('_', '-')} (as named in Debian), or set CXX to one"
        )
    return compiler


def _for_windows(name: str, prefix: Path | None) -> list[Interpreter]:
    """One folder may hold a Python with the GIL and one without."""
    found = sorted(prefix.glob("libs/python3*.lib")) if prefix else []
    versions = [
        version[1]
        for each in found
        if (version := re.fullmatch(r"python(3(\d\d)(t?))", each.stem))
        and int(version[2]) >= (_OLDEST_FREE_THREADED if version[3] else _OLDEST)[1]
    ]
    if not (prefix and versions and (prefix / "include" / "Python.h").is_file()):
        raise BindgenError(
            "--target windows needs --target-python: the folder of a Python 3.10 or later for "
            "Windows, with include/Python.h and libs. To get one: "
            "micromamba create -p winpy --platform win-64 -c conda-forge python=3.12"
        )
    program, environment = _ask(name)[0], {"CXX": _cross_compiler(WINDOWS)}

    def interpreter(version: str) -> Interpreter:
        settings = {
            "wheel.tags": f"cp{version.rstrip('t')}-cp{version}-{tag_ending(WINDOWS)}",
            "cmake.define.CMAKE_SYSTEM_NAME": "Windows",
            "cmake.define.TARGET_PYTHON": str(prefix.absolute()),
            "cmake.define.TARGET_VERSION": version,
        }
        abi = f"cp{version}-{tag_ending(WINDOWS)}"
        return Interpreter(program, abi, WINDOWS, settings, environment)

    return [interpreter(version) for version in versions]


def _foreign(name: str, machine: str, prefix: Path) -> Interpreter:
    program, answer = _ask(name)
    minor, flags = answer["minor"], answer["flags"]
    includes = prefix.absolute() / "include"
    headers = includes / f"python3.{minor}{flags}"
    if not (headers / "Python.h").is_file():
        raise BindgenError(
            f"--target-python: there is no {headers / 'Python.h'}, which would match {name}"
        )
    abi = f"cpython-3{minor}{flags}-{triple(machine)}"
    settings = {
        "wheel.tags": f"cp3{minor}-cp3{minor}{flags}-linux_{machine}",
        "cmake.define.Python_INCLUDE_DIR": str(headers),
        "cmake.define.TARGET_SOABI": abi,
    }
    # Debian's pyconfig.h only includes the real one, from a folder for each machine.
    compiler_flags = f"{os.environ.get('CXXFLAGS', '')} -idirafter {shlex.quote(str(includes))}"
    environment = {"CXX": _cross_compiler(machine), "CXXFLAGS": compiler_flags}
    return Interpreter(program, abi, machine, settings, environment)


def find_interpreters(names: list[str], machine: str, prefix: Path | None) -> list[Interpreter]:
    """The arguments are the values of --python, --target and --target-python."""
    if machine == HOST:
        if prefix is not None:
            raise BindgenError("--target-python is for a --target other than this machine")
        found = [_native(name) for name in names]
    elif machine == WINDOWS:
        if len(names) > 1:
            raise BindgenError(
                "--target windows takes one --python, since --target-python decides the "
                "wheel's version. Build once for each of those"
            )
        found = _for_windows(names[0], prefix)
    elif prefix is None:
        raise BindgenError(f"--target {machine} needs --target-python, for that Python's headers")
    else:
        found = [_foreign(name, machine, prefix) for name in names]
    return list({each.abi: each for each in found}.values())
