"""Times `cuda-bindgen diff 12.9 13.0 --uses` on invented projects of growing size.

Usage: python benchmarks/upgrade.py [--files N...]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from cuda_bindgen import libraries
from cuda_bindgen.diff import snapshot
from cuda_bindgen.diff.describe import describe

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--files", type=int, nargs="+", default=[500, 1000, 2000])
    counts = parser.parse_args().files
    with tempfile.TemporaryDirectory() as scratch:
        sides = [Path(scratch, f"{release}.json") for release in ("12.9", "13.0")]
        for side in sides:
            planned = libraries.plan_toolkit(side.stem)
            side.write_bytes(snapshot.encode(describe(side.stem, planned.plans)))
        print("| CPU seconds |", " | ".join(f"{count:,} files" for count in counts), "|")
        print("|---" * (len(counts) + 1) + "|")
        for name, shape in PROJECTS.items():
            times = []
            for count in counts:
                project = Path(tempfile.mkdtemp(dir=scratch))
                times.append(cpu_seconds(sides, project, write_project(project, count, *shape)))
            print(f"| {name} |", " | ".join(f"{each:.1f}" for each in times), "|", flush=True)


if __name__ == "__main__":
    main()
