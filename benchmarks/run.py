"""Measures our package beside NVIDIA's and beside C, in one run, and prints the tables.

Their samples alternate, and each figure is the best of its samples: the least disturbed one.
"""

import argparse
import contextlib
import json
import os
import platform
import re
import sys
import tempfile
import time
from pathlib import Path

import cases
import report
from contenders import HERE, Contender, build_floors, build_nvml, install_nvidia, run

SAMPLE_NANOSECONDS = 1_000_000
GPU_SAMPLE_CALLS = 200  # Few enough that launches never wait for room in the driver's queue.
STARTS = 30


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save the figures")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw them, as SVG")
    parser.add_argument("--gpu", action="store_true", help="use the real driver, not the fake")
    parser.add_argument("--no-build", action="store_true", help="do not time a build from nothing")
    parser.add_argument("--rounds", type=int, default=100, help="samples of each case")
    parser.add_argument("--nvidia", metavar="X", help="a release or a folder (default: the newest)")
    return parser.parse_args()


def prepare(on_gpu):
    """The toolkit's header folders, and the variables that select the driver."""
    sys.path.insert(0, str(HERE.parent / "tests"))
    if on_gpu:
        return [Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "include")], {}
    from fakes.build import build_driver, environment
    from support.toolkit import find_toolkit, include_folders, own_header

    nvml, pynvml = build_nvml(own_header("nvml"))
    variables = environment(build_driver(find_toolkit()), nvml) | {"PYTHONPATH": str(pynvml)}
    # NumPy's threads would make the GIL's locks dearer from its first import on.
    variables["OPENBLAS_NUM_THREADS"] = "1"
    return include_folders(find_toolkit()), variables


def measure(jobs, rounds, on_gpu):
    """The best time of each job, which is (contender, kind, subject)."""
    counts, best = {}, {}
    for job in jobs:
        contender, *what = job
        estimate = min(contender.nanoseconds(*what, GPU_SAMPLE_CALLS) for _ in range(3))
        counts[job] = (
            GPU_SAMPLE_CALLS if on_gpu else int(SAMPLE_NANOSECONDS / estimate / 10 + 1) * 10
        )
    for _ in range(rounds):
        for job, count in counts.items():
            contender, *what = job
            best[job] = min(best.get(job, float("inf")), contender.nanoseconds(*what, count))
    return best


def time_cases(ours, theirs, arguments):
    groups = {
        "calls": cases.GPU_CALLS if arguments.gpu else cases.CALLS,
        "objects": cases.OBJECTS,
        "launches": cases.LAUNCHES,
        "others": cases.OTHERS + ([] if arguments.gpu else [cases.NVML_BY_MODULE]),
        **({} if arguments.gpu else {"nvml": cases.NVML}),
    }

    def columns(case):
        in_c = {"c": (ours, "c", case.in_c)} if case.in_c else {}
        return {
            "ours": (ours, "python", case.statement),
            "nvidia": (theirs, "python", case.statement),
            **in_c,
            **({"pynvml": (theirs, "python", case.in_pynvml)} if case.in_pynvml else {}),
        }

    tables = {
        group: {case.name: columns(case) for case in listed} for group, listed in groups.items()
    }
    tables["floors"] = {
        **{case.name: {"ours": (ours, "python", case.statement)} for case in cases.FLOORS},
        "cuCtxGetCurrent through cydriver": {
            "ours": (ours, "c", "cydriver"),
            "c": (ours, "c", "pointer"),
        },
    }
    jobs = (job for table in tables.values() for row in table.values() for job in row.values())
    best = measure(dict.fromkeys(jobs), arguments.rounds, arguments.gpu)
    return {
        group: {name: {who: best[job] for who, job in row.items()} for name, row in table.items()}
        for group, table in tables.items()
    }


def time_start_up(ours, theirs, on_gpu):
    samples = [(ours.start_up(), theirs.start_up()) for _ in range(STARTS)]
    names = [
        "import, ms",
        "import, MiB added",
        *([] if on_gpu else ["import and first launch, ms"]),
    ]
    rows = {
        name: {
            "ours": min(sample[0][index] for sample in samples),
            "nvidia": min(sample[1][index] for sample in samples),
        }
        for index, name in enumerate(names)
    }
    sizes = {"ours": ours.module_mebibytes(), "nvidia": theirs.module_mebibytes()}
    return {**rows, "extension modules, MiB": sizes}


def time_commands():
    """From nothing, on two cores, with no compiler cache."""
    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(everywhere)[:2])
    rows = {}
    for command in ("generate", "build"):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            environment = {**os.environ, "CCACHE_DISABLE": "1"}
            run(sys.executable, "-m", "cuda_bindgen", command, "--out", folder, env=environment)
            rows[f"cuda-bindgen {command}, s"] = {"ours": time.perf_counter() - start}
    os.sched_setaffinity(0, everywhere)
    return rows


def describe_machine(on_gpu):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    parts = [
        processor[1] if processor else platform.machine(),
        f"Python {platform.python_version()}",
    ]
    if not on_gpu:
        return ", ".join([*parts, "fake driver"])
    query = "--query-gpu=name,driver_version"
    return ", ".join([*parts, run("nvidia-smi", query, "--format=csv,noheader").splitlines()[0]])


def main():
    arguments = parse_arguments()
    include_folders, environment = prepare(arguments.gpu)
    is_folder = arguments.nvidia and Path(arguments.nvidia).is_dir()
    nvidia = Path(arguments.nvidia).resolve() if is_folder else install_nvidia(arguments.nvidia)
    with contextlib.ExitStack() as stack:
        ours = stack.enter_context(
            Contender(True, build_floors(include_folders), environment, arguments.gpu)
        )
        theirs = stack.enter_context(Contender(False, nvidia, environment, arguments.gpu))
        tables = time_cases(ours, theirs, arguments)
        tables["package"] = time_start_up(ours, theirs, arguments.gpu)
    if not (arguments.gpu or arguments.no_build):
        tables["package"] |= time_commands()
    figures = {
        "machine": describe_machine(arguments.gpu),
        "versions": {"ours": ours.version, "nvidia": theirs.version},
        "tables": tables,
    }
    print(report.markdown(figures))
    if arguments.json:
        arguments.json.write_text(json.dumps(figures, indent=1) + "\n")
    if arguments.chart:
        arguments.chart.write_text(report.chart(figures))


if __name__ == "__main__":
    main()
