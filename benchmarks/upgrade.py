"""Times `diff --uses` on invented projects of growing size, and `migrate` on one growing file.

Usage: python benchmarks/upgrade.py [--files N...] [--lines N]
"""

import argparse
import contextlib
import io
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from cuda_bindgen import cli, libraries
from cuda_bindgen.diff.describe import describe
from cuda_bindgen_compat.api import snapshot

HEAD = '''\
"""Module {number}."""

from cuda.bindings import driver, runtime

from .errors import check

'''

SOUND = '''
def copy_{number}(source, size, stream=None):
    """Copies a buffer to the device, and returns its address there."""
    if size <= 0:
        raise ValueError(f"cannot copy {{size}} bytes")
    target = check(driver.cuMemAlloc(size))
    check(driver.cuMemcpyHtoDAsync(target, source, size, stream or 0))
    return {{"address": int(target), "size": size}}

'''

BROKEN = """
def describe(device):
    context = check(driver.cuCtxCreate(0, device))
    status, properties = runtime.cudaGetDeviceProperties(int(device))
    return context, properties.clockRate
"""

# The functions in each file, and one file in how many has a use that breaks.
PROJECTS = {
    "200 lines, breaks in 1 file of 20": (22, 20),
    "20 lines, breaks in every file": (1, 1),
}

IMPORT = "from cuda.bindings import driver\n"
CALL = "status, context = driver.cuCtxCreate(0, 0)"
CHECK = "if status != 0:\n    raise RuntimeError(status)\n"
FIELD = "print(gpu.clockRate)\n"


def script(step: str, head: str = "") -> Callable[[int], tuple[str, str]]:
    return lambda lines: ("a.py", IMPORT + head + step * (lines // step.count("\n")))


def notebook(cells: Iterable[str]) -> tuple[str, str]:
    listed = [{"cell_type": "code", "source": each} for each in (IMPORT + CALL, *cells)]
    return "a.ipynb", json.dumps({"cells": listed}, indent=1)


# Each gives the name and the text of a file with so many lines.
SHAPES = {
    "Call, check the status": script(f"{CALL}\n{CHECK}"),
    "The same, each call in a `try`": script(f"try: {CALL}\nexcept OSError: pass\n{CHECK}"),
    "The same, in a loop": script(f" {CALL}\n if status: break\n", "while True:\n"),
    "A chain of `elif`": script(f"elif status:\n    {CALL}\n", "if first: pass\n"),
    "Split imports between notes": script(f"from cuda import core, nvrtc\n{FIELD}"),
    "A cell of `!` lines": lambda lines: notebook(["!echo cuda\n" * lines]),
    "A cell for each call": lambda lines: notebook([f"%time {CALL}\n{CHECK}"] * (lines // 3)),
}


def write_project(folder: Path, files: int, functions: int, one_in: int) -> int:
    """Returns the number of breaks."""
    body = "".join(SOUND.format(number=number) for number in range(functions))
    for number in range(files):
        path = folder / f"package_{number // 50}" / f"module_{number}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(HEAD.format(number=number) + body + BROKEN * (number % one_in == 0))
    return 2 * len(range(0, files, one_in))


def cpu_seconds(sides: list[Path], project: Path, breaks: int) -> float:
    """Of the whole command, with its start and the reading of both snapshots."""
    command = [sys.executable, "-m", "cuda_bindgen", "diff", *sides, "--uses", project]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if (found := done.stdout.count(": break: ")) != breaks:
        sys.exit(f"found {found} breaks where {breaks} were planted")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def migrate_seconds(sides: list[Path], folder: Path, name: str, text: str) -> float:
    """The best of three, in this process."""
    file, times = folder / name, []
    for _ in range(3):
        file.write_text(text)
        start = time.process_time()
        with contextlib.redirect_stderr(io.StringIO()) as messages:
            status = cli.main(["migrate", f"--from={sides[0]}", f"--to={sides[1]}", str(file)])
        times.append(time.process_time() - start)
        if status != 0 or file.read_text() == text:
            sys.exit(f"migrate did not mend {name}:\n{messages.getvalue()}")
    return min(times)


def time_shapes(sides: list[Path], folder: Path, lines: int) -> None:
    start = migrate_seconds(sides, folder, "a.py", IMPORT + CALL)
    print(f"| CPU seconds, less {start:.2f} to start | {lines:,} lines | {10 * lines:,} | Ratio |")
    print("|---|---|---|---|")
    for name, shape in SHAPES.items():
        small, large = (
            migrate_seconds(sides, folder, *shape(size)) - start for size in (lines, 10 * lines)
        )
        print(f"| {name} | {small:.2f} | {large:.2f} | {large / small:.1f} |", flush=True)


def time_projects(sides: list[Path], folder: Path, counts: list[int]) -> None:
    print("| CPU seconds |", " | ".join(f"{count:,} files" for count in counts), "|")
    print("|---" * (len(counts) + 1) + "|")
    for name, shape in PROJECTS.items():
        times = []
        for count in counts:
            project = Path(tempfile.mkdtemp(dir=folder))
            times.append(cpu_seconds(sides, project, write_project(project, count, *shape)))
        print(f"| {name} |", " | ".join(f"{each:.1f}" for each in times), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--files", type=int, nargs="+", default=[500, 1000, 2000])
    parser.add_argument("--lines", type=int, default=1200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sides = [Path(scratch, f"{release}.json") for release in ("12.9", "13.0")]
        for side in sides:
            planned = libraries.plan_toolkit(side.stem)
            side.write_bytes(snapshot.encode(describe(side.stem, planned.plans)))
        time_projects(sides, Path(scratch), arguments.files)
        print()
        time_shapes(sides, Path(scratch), arguments.lines)


if __name__ == "__main__":
    main()
