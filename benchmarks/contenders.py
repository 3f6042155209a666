"""Sets up the two packages under one Python, and measures each in processes of its own."""

import functools
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = HERE.parent / "build" / "benchmarks"

_IDENTIFY = """
import json, cuda.bindings as package
print(json.dumps([package.__version__, package.__path__[0], hasattr(package, "__generator__")]))
"""


def run(*command: object, **options) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


@functools.cache
def _setting(python: Path, expression: str) -> str:
    return run(python, "-c", f"import sysconfig; print(sysconfig.{expression})").strip()


def _folder(python: Path, name: str) -> Path:
    return WORK / _setting(python, "get_config_var('SOABI')") / name


def install(python: Path, name: str, *requirements: object) -> Path:
    """A folder that holds them, for that Python."""
    folder = _folder(python, name)
    if not any(folder.glob("*.dist-info")):
        pip = [sys.executable, "-m", "pip", "--python", python]
        run(*pip, "install", "--quiet", "--target", folder, *requirements)
    return folder


def install_nvidia(python: Path, version: str | None) -> Path:
    """The given release of NVIDIA's package, or its newest."""
    if version is None:
        listing = run(sys.executable, "-m", "pip", "index", "versions", "--json", "cuda-bindings")
        version = json.loads(listing)["latest"]
    return install(python, f"nvidia-{version}", f"cuda-bindings=={version}")


def install_ours(python: Path, release: str) -> Path:
    wheels, work = _folder(python, "wheels"), _folder(python, "work")
    for stale in (wheels, _folder(python, "ours")):
        shutil.rmtree(stale, ignore_errors=True)
    command = ["build", "--toolkit", release, "--python", python, "--work-dir", work]
    run(sys.executable, "-m", "cuda_bindgen", *command, "--out", wheels)
    return install(python, "ours", *wheels.glob("*.whl"))


def build_nvml(header: Path) -> Path:
    """A stand-in for NVML that answers at once."""
    library = WORK / "nvml" / "libnvidia-ml.so.1"
    library.parent.mkdir(parents=True, exist_ok=True)
    flags = ["-O2", "-shared", "-fPIC", f"-I{header.parent}", f"-Wl,-soname,{library.name}"]
    run("cc", *flags, HERE / "nvml.c", "-o", library)
    return library


def build_floors(python: Path, ours: Path, include_folders: Sequence[Path]) -> Path:
    """Compiles the extensions that time C and Cython, and returns their folder."""
    folder = _folder(python, "floors")
    folder.mkdir(parents=True, exist_ok=True)
    generated = folder / "through_cython.cpp"
    run(
        sys.executable,
        "-m",
        "cython",
        "--cplus",
        "-I",
        ours,
        HERE / "through_cython.pyx",
        "-o",
        generated,
    )
    includes = [f"-I{each}" for each in (_setting(python, "get_path('include')"), *include_folders)]
    for source in (HERE / "floor.cpp", generated):
        target = folder / f"{source.stem}.so"
        run("c++", "-std=c++20", "-O2", "-w", "-shared", "-fPIC", *includes, source, "-o", target)
    return folder


class Contender:
    def __init__(
        self,
        is_ours: bool,
        python: Path,
        folders: Sequence[Path],
        environment: dict[str, str],
        on_gpu: bool,
    ):
        self._environment = {
            **os.environ,
            **environment,
            "PYTHONPATH": os.pathsep.join(map(str, folders)),
        }
        self._python = python
        self.version, folder, has_generator = self.python("-c", _IDENTIFY)
        if has_generator != is_ours:
            raise RuntimeError(f"{folder} is not {'our' if is_ours else 'the other'} package")
        self._folder = Path(folder)
        self._worker = subprocess.Popen(
            [python, HERE / "worker.py", "gpu" if on_gpu else "fake"],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._worker.communicate()

    def python(self, *arguments: object):
        """The JSON that a new process prints."""
        return json.loads(run(self._python, *arguments, env=self._environment))

    def nanoseconds(self, kind: str, subject: str, count: int) -> float:
        print(json.dumps([kind, subject, count]), file=self._worker.stdin, flush=True)
        answer = self._worker.stdout.readline()
        if not answer:
            raise RuntimeError(f"the worker failed at {subject}")
        return json.loads(answer)

    def start_idle_thread(self) -> None:
        print("[]", file=self._worker.stdin, flush=True)

    def bytes_by_library(self) -> Counter[str]:
        """Of the extension modules. NVIDIA's `_v2` does not count, since ours has only a part."""
        sizes: Counter[str] = Counter()
        for file in self._folder.rglob("*.so"):
            library = file.name.partition(".")[0].removeprefix("cy").removesuffix("_ptds")
            if file.parent.name != "_v2" and any(self._folder.glob(f"cy{library}.*.so")):
                sizes[library] += file.stat().st_size
        return sizes
