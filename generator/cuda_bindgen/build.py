"""The `build` command: generates the source tree, and has pip build a wheel for each Python."""

import argparse
import contextlib
import glob
import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from cuda_bindgen import generate, manylinux, pip
from cuda_bindgen.errors import BindgenError
from cuda_bindgen.interpreters import Interpreter, find_interpreters
from cuda_bindgen.machines import tag_ending
from cuda_bindgen.messages import notice
from cuda_bindgen.output import locked, write_tree
from cuda_bindgen.toolkit import Toolkit

_FIXED_TIME = "315532800"  # 1980, the earliest that a zip file can hold.
_STEP = re.compile(r"\s*\[(\d+/\d+| *\d+%)\] (.*)")
_SHOWN_LOG_LINES = 25
_SECONDS_TO_STOP = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    generate.add_common_arguments(parser)
    parser.add_argument(
        "--python",
        action="append",
        metavar="EXE",
        help="a Python to build a wheel for; may be repeated (default: the one that runs this)",
    )
    parser.add_argument(
        "--target-python",
        type=Path,
        metavar="PREFIX",
        help="with another --target: where its Python is installed, such as a Debian root's usr, "
        "or the folder of a python.exe",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("dist"),
        metavar="DIR",
        help="the folder for the wheels (default: dist)",
    )
    parser.add_argument(
        "--work-dir",
        type=Path,
        metavar="DIR",
        help="keep the source tree and the objects here, so that the next build is quick",
    )
    parser.add_argument(
        "--no-build-isolation",
        action="store_true",
        help="use the Cython and scikit-build-core that EXE has, instead of fetching them",
    )


def _show_progress(lines: Iterable[str]) -> list[str]:
    log = []
    is_terminal = sys.stderr.isatty()
    for line in lines:
        log.append(line.rstrip())
        if step := _STEP.match(line):
            text = f"  [{step[1]}] {re.sub(r'CMakeFiles/[^/]+/', '', step[2])}"
            shown = f"\r{text[: shutil.get_terminal_size().columns - 1]}\x1b[K"
            print(shown if is_terminal else text + "\n", end="", file=sys.stderr, flush=True)
    if is_terminal:
        print("\r\x1b[K", end="", file=sys.stderr)
    return log


def _failure(log: list[str]) -> BindgenError:
    pattern = r"\b[eE]rror(:| compiling| at)|ERROR"  # Cython's hints speak of errors too.
    errors = [index for index, line in enumerate(log) if re.search(pattern, line)]
    start = max(errors[0] - 3, 0) if errors else -_SHOWN_LOG_LINES
    return BindgenError("\n".join(["the wheel did not build:", *log[start:][:_SHOWN_LOG_LINES]]))


def _stop(process: "subprocess.Popen[str]") -> None:
    """Ends pip and the compilers under it, which must not write into a folder being removed."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while time.monotonic() < deadline:
            process.poll()
            os.killpg(process.pid, 0)
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGKILL)


def _run_pip(command: list[str], environment: dict[str, str]) -> None:
    with (
        tempfile.TemporaryDirectory(prefix="cuda-bindgen-") as scratch,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**environment, **pip.NEUTRAL_SETTINGS, "TMPDIR": scratch},
            errors="replace",
            text=True,
            start_new_session=True,
        ) as process,
    ):
        try:
            log = _show_progress(process.stdout or [])
        except BaseException:
            _stop(process)
            raise
    if process.returncode != 0:
        raise _failure(log)


def _environment(python: Interpreter) -> dict[str, str]:
    return {"SOURCE_DATE_EPOCH": _FIXED_TIME, **os.environ, **python.environment}


def _suits_cmake(path: Path) -> bool:
    """It parts its lists at each semicolon that no brackets enclose."""
    return ";" not in str(path) and str(path).count("[") == str(path).count("]")


def _cmake_list(folders: Iterable[Path], work: Path) -> str:
    entries = []
    for folder in folders:
        link = work / f"toolkit-{hashlib.sha256(bytes(folder)).hexdigest()[:16]}"
        if not (_suits_cmake(folder) or link.is_symlink()):
            link.symlink_to(folder)
        entries.append(str(folder if _suits_cmake(folder) else link))
    return ";".join(entries)


def _build_wheel(
    python: Interpreter, toolkit: Toolkit, source: Path, objects: Path, isolated: bool
) -> Path:
    wheels = objects / "wheel"
    shutil.rmtree(wheels, ignore_errors=True)
    settings = {
        "build-dir": objects,
        "cmake.define.CUDA_INCLUDE_DIRS": _cmake_list(toolkit.include_folders, source.parent),
        "cmake.define.CUDA_LIBRARY_DIRS": _cmake_list(toolkit.library_folders, source.parent),
        **python.settings,
    }
    command = [*pip.COMMAND, "--python", python.program, "wheel", "--verbose", "--no-deps"]
    command += [f"--config-settings={key}={value}" for key, value in settings.items()]
    command += [
        *([] if isolated else ["--no-build-isolation"]),
        f"--wheel-dir={wheels}",
        str(source),
    ]
    jobs = str(len(os.sched_getaffinity(0)))
    environment = {"CMAKE_BUILD_PARALLEL_LEVEL": jobs, **_environment(python)}
    _run_pip(command, environment if isolated else environment | pip.NO_ISOLATION)
    return next(wheels.glob("*.whl"))


def _deliver(wheel: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".cuda-bindgen-") as staging:
        return Path(shutil.copy(wheel, staging)).replace(folder / wheel.name)


def run(arguments: argparse.Namespace) -> int:
    names = arguments.python or [sys.executable]
    pythons = find_interpreters(names, arguments.target, arguments.target_python)
    if arguments.out.exists() and not arguments.out.is_dir():
        raise BindgenError(f"{arguments.out} is a file; give a folder")
    nearest = next(
        each for each in (arguments.out, *arguments.out.absolute().parents) if each.exists()
    )
    if not os.access(nearest, os.W_OK):
        raise BindgenError(f"cannot write into {nearest}; give another --out")
    generated = generate.generate(arguments)
    package, isolated = generated.package, not arguments.no_build_isolation
    with contextlib.ExitStack() as stack:
        work = arguments.work_dir or stack.enter_context(
            tempfile.TemporaryDirectory(prefix="cuda-bindgen-")
        )
        work = Path(work).absolute()
        if not _suits_cmake(work):
            raise BindgenError(
                f"CMake cannot build in {work}, as that has a ';' or a lone bracket; "
                "give another --work-dir"
            )
        work.mkdir(parents=True, exist_ok=True)
        stack.enter_context(locked(work))
        source = work / "source"
        write_tree(generated.tree, source)
        print(generate.summary(generated), flush=True)
        for python in pythons:
            notice(f"building {package.name} {package.version} for {python.abi}")
            plain = _build_wheel(python, generated.toolkit, source, work / python.abi, isolated)
            wheel = manylinux.tagged(plain, python.machine, _environment(python))
            delivered = _deliver(wheel, arguments.out)
            # pip might prefer an earlier build of the same wheel under another platform tag.
            start = glob.escape(wheel.name.rpartition("-")[0])
            builds = arguments.out.glob(f"{start}-*{tag_ending(python.machine)}.whl")
            for other in set(builds) - {delivered}:
                other.unlink()
            print(f"Built {delivered}", flush=True)
    return 0
