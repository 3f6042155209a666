"""Sets up the two packages under one Python, and measures each in processes of its own."""

import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = HERE.parent / "build" / "benchmarks"

_LIBRARIES = ("driver", "runtime", "nvrtc", "nvjitlink", "nvvm")

_IDENTIFY = """
import json, cuda.bindings as package
print(json.dumps([package.__version__, package.__path__[0], hasattr(package, "__generator__")]))
"""

_START = """
import os, sys, time
def resident():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
before, start = resident(), time.perf_counter()
from cuda.bindings import driver, runtime
imported, memory = time.perf_counter(), resident() - before
if sys.argv[1] == "launch":
    import ctypes
    arguments = (1, 2), (ctypes.c_void_p, ctypes.c_int)
    assert driver.cuLaunchKernel(1, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0)[0] == 0
print([(imported - start) * 1e3, memory / 2**20, (time.perf_counter() - start) * 1e3])
"""


def run(*command: object, **options) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


def install_nvidia(version: str | None) -> Path:
    """A folder that holds NVIDIA's package: the given release, or its newest."""
    if version is None:
        listing = run(sys.executable, "-m", "pip", "index", "versions", "--json", "cuda-bindings")
        version = json.loads(listing)["latest"]
    folder = WORK / f"nvidia-{version}-{sys.implementation.cache_tag}"
    return _install(folder, f"cuda-bindings=={version}")


def _install(folder: Path, requirement: str) -> Path:
    if not any(folder.glob("*.dist-info")):
        run(sys.executable, "-m", "pip", "install", "--quiet", "--target", folder, requirement)
    return folder


def build_nvml(header: Path) -> tuple[Path, Path]:
    """A stand-in for NVML that answers at once, and a folder that holds pynvml."""
    library = WORK / "nvml" / "libnvidia-ml.so.1"
    library.parent.mkdir(parents=True, exist_ok=True)
    flags = ["-O2", "-shared", "-fPIC", f"-I{header.parent}", f"-Wl,-soname,{library.name}"]
    run("cc", *flags, HERE / "nvml.c", "-o", library)
    return library, _install(WORK / "pynvml", "nvidia-ml-py")


def build_floors(include_folders: Sequence[Path]) -> Path:
    """Compiles the extensions that time C and Cython, and returns their folder."""
    folder = WORK / "floors"
    folder.mkdir(parents=True, exist_ok=True)
    generated = folder / "through_cython.cpp"
    run(sys.executable, "-m", "cython", "--cplus", HERE / "through_cython.pyx", "-o", generated)
    includes = [f"-I{each}" for each in (sysconfig.get_path("include"), *include_folders)]
    for source in (HERE / "floor.cpp", generated):
        target = folder / f"{source.stem}.so"
        run("c++", "-std=c++20", "-O2", "-w", "-shared", "-fPIC", *includes, source, "-o", target)
    return folder


class Contender:
    def __init__(self, is_ours: bool, path: Path, environment: dict[str, str], on_gpu: bool):
        search = os.pathsep.join(
            filter(None, [str(path), environment.get("PYTHONPATH"), os.environ.get("PYTHONPATH")])
        )
        self._environment = {**os.environ, **environment, "PYTHONPATH": search}
        self._on_gpu = on_gpu
        self.version, folder, has_generator = self._python(_IDENTIFY)
        if has_generator != is_ours:
            raise RuntimeError(f"{folder} is not {'our' if is_ours else 'the other'} package")
        self._folder = Path(folder)
        self._worker = subprocess.Popen(
            [sys.executable, HERE / "worker.py", "gpu" if on_gpu else "fake"],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._worker.communicate()

    def _python(self, code: str, *arguments: str):
        return json.loads(run(sys.executable, "-c", code, *arguments, env=self._environment))

    def nanoseconds(self, kind: str, subject: str, count: int) -> float:
        print(json.dumps([kind, subject, count]), file=self._worker.stdin, flush=True)
        answer = self._worker.stdout.readline()
        if not answer:
            raise RuntimeError(f"the worker failed at {subject}")
        return json.loads(answer)

    def start_up(self) -> list[float]:
        """In a new process: the import's ms and MiB, and the ms up to the end of a first launch."""
        return self._python(_START, "import" if self._on_gpu else "launch")

    def module_mebibytes(self) -> float:
        files = self._folder.rglob("*.so")
        sizes = (
            file.stat().st_size for file in files if any(name in file.name for name in _LIBRARIES)
        )
        return sum(sizes) / 2**20
