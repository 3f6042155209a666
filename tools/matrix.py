"""Generates and builds the bindings of every toolkit release, and prints a Markdown table."""

import argparse
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from cuda_bindgen.planner import shipped_libraries
from cuda_bindgen.toolkit.releases import published

BUILD = Path(__file__).resolve().parents[1] / "build" / "matrix"

# Run without `site`, so that it can only find the unpacked wheel.
IMPORT_ALL = """
import importlib, sys
sys.path.insert(0, sys.argv[1])
for name in sys.argv[2:]:
    importlib.import_module(f"cuda.bindings.{name}")
    importlib.import_module(f"cuda.bindings.cy{name}")
"""


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(*command: object) -> tuple[str, float]:
    """The command's output, and the CPU seconds that it took."""
    before = children_cpu_seconds()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    return done.stdout, children_cpu_seconds() - before


def bindgen(command: str, release: str, *options: object) -> tuple[str, float]:
    return timed(
        sys.executable, "-m", "cuda_bindgen", command, "--strict", "--toolkit", release, *options
    )


def measure(release: str, python: str, out: Path, scratch: Path) -> str:
    bindgen("generate", release, "--out", scratch / "untimed")  # This one may have to fetch.
    summary, generating = bindgen("generate", release, "--out", scratch / "source")
    bound = dict(re.findall(r"^ +(\w+) +(\d+) bound", summary, re.MULTILINE))
    _, building = bindgen(
        "build", release, "--python", python, "--work-dir", BUILD / "work", "--out", scratch
    )
    (wheel,) = scratch.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(scratch / "unpacked")
    timed(python, "-S", "-c", IMPORT_ALL, scratch / "unpacked", *bound)
    shutil.copy(wheel, out)
    cells = [release, wheel.name.split("-")[1], sum(map(int, bound.values()))]
    cells += [f"{generating:.1f}", f"{building:.0f}", f"{wheel.stat().st_size / 1e6:.2f}"]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev matrix", description=__doc__)
    parser.add_argument("releases", nargs="*", help="default: all that pip finds")
    parser.add_argument("--python", default=sys.executable, help="the Python to build for")
    parser.add_argument("--out", type=Path, default=BUILD / "wheels", help="for the wheels")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)

    print("| Toolkit | Package | Functions | Generate (CPU s) | Build (CPU s) | Wheel (MB) |")
    print("|---|---|--:|--:|--:|--:|", flush=True)
    failed = False
    for release in arguments.releases or published(shipped_libraries()):
        with tempfile.TemporaryDirectory(prefix="cuda-bindgen-matrix-") as scratch:
            try:
                print(measure(release, arguments.python, arguments.out, Path(scratch)), flush=True)
            except subprocess.CalledProcessError as error:
                failed = True
                print(f"| {release} | failed | | | | |", flush=True)
                print(error.stderr, file=sys.stderr)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
