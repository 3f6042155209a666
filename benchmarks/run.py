"""Measures our package beside NVIDIA's and beside C, in one run, and prints the tables.

Their samples alternate, and each figure is the best of its samples: the least disturbed one.
"""

import argparse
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
import start_up
from contenders import (
    HERE,
    Contender,
    build_floors,
    build_nvml,
    install,
    install_nvidia,
    install_ours,
    run,
)

SAMPLE_NANOSECONDS = 1_000_000
GPU_SAMPLE_CALLS = 200  # Few enough that launches never wait for room in the driver's queue.


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save the figures")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw them, as SVG")
    parser.add_argument("--gpu", action="store_true", help="use the real driver, not the fake")
    parser.add_argument("--no-build", action="store_true", help="do not time a build from nothing")
    parser.add_argument("--rounds", type=int, default=100, help="samples of each case")
    parser.add_argument("--nvidia", metavar="X", help="a release or a folder (default: the newest)")
    parser.add_argument(
        "--ours",
        type=Path,
        metavar="FOLDER",
        help="(default: the newest release, or on a GPU the installed)",
    )
    parser.add_argument("--python", type=Path, default=Path(sys.executable), help="runs both")
    return parser.parse_args()


def prepare(python, on_gpu):
    """The toolkit's header folders, folders of other packages, and variables for the driver."""
    if on_gpu:
        return [Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "include")], [], {}
    from fakes.build import build_driver, environment
    from support.toolkit import include_folders, own_header
    from support.wheels import NEWEST_RELEASE, toolkit_of

    toolkit = toolkit_of(NEWEST_RELEASE) / "nvidia"
    variables = environment(build_driver(toolkit), build_nvml(own_header("nvml")))
    # NumPy's threads would make the GIL's locks dearer from its first import on.
    variables["OPENBLAS_NUM_THREADS"] = "1"
    clients = install(python, "clients", "cuda-core", "nvidia-ml-py")
    return include_folders(toolkit), [clients], variables


def find_packages(arguments):
    """The folders of ours and of NVIDIA's."""
    if arguments.ours:
        ours = arguments.ours.resolve()
    elif arguments.gpu:  # The installed one, whose headers are this machine's.
        where = "import cuda.bindings as package; print(package.__path__[0])"
        ours = Path(run(arguments.python, "-c", where).strip()).parents[1]
    else:
        from support.wheels import NEWEST_RELEASE

        ours = install_ours(arguments.python, NEWEST_RELEASE)
    if arguments.nvidia and Path(arguments.nvidia).is_dir():
        return ours, Path(arguments.nvidia).resolve()
    return ours, install_nvidia(arguments.python, arguments.nvidia)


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
        "others": cases.OTHERS,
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
    for case in [] if arguments.gpu else cases.CALLS:
        tables["calls"][case.name]["checked"] = (ours, "python", case.checked)
    tables["traced"] = {
        case.name: {
            "ours": (ours, "python", case.statement),
            "traced": (ours, "traced", case.statement),
        }
        for case in cases.TRACED
    }
    tables["floors"] = {
        **{case.name: {"ours": (ours, "python", case.statement)} for case in cases.FLOORS},
        "cuCtxGetCurrent through cydriver": {
            "ours": (ours, "c", "cydriver"),
            "c": (ours, "c", "pointer"),
        },
    }

    def time_rows(rows):
        jobs = dict.fromkeys(job for row in rows for job in row.values())
        return measure(jobs, arguments.rounds, arguments.gpu)

    def figures(table, best):
        return {name: {who: best[job] for who, job in row.items()} for name, row in table.items()}

    late = {case.name for case in cases.NVML if case.loads_numpy}
    rows = [each for table in tables.values() for each in table.items()]
    best = time_rows(row for name, row in rows if name not in late)
    best |= time_rows(row for name, row in rows if name in late)
    timed = {group: figures(table, best) for group, table in tables.items()}
    if not arguments.gpu:  # The real driver has threads of its own.
        ours.start_idle_thread()
        theirs.start_idle_thread()
        calls = {case.name: columns(case) for case in cases.CALLS}
        timed["threaded"] = figures(calls, time_rows(calls.values()))
    return timed


def time_threads(contenders):
    rates = {who: contender.python(HERE / "threads.py") for who, contender in contenders.items()}
    return {
        f"{count} at once": {who: 1e3 / rate[count] for who, rate in rates.items()}
        for count in rates["ours"]
    }


def time_commands(python):
    """From nothing, on two cores, with no compiler cache."""
    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(everywhere)[:2])
    rows = {}
    for command, *options in (["generate"], ["build", "--python", python]):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            environment = {**os.environ, "CCACHE_DISABLE": "1"}
            options += ["--out", folder]
            run(sys.executable, "-m", "cuda_bindgen", command, *options, env=environment)
            rows[f"cuda-bindgen {command}, s"] = {"ours": time.perf_counter() - start}
    os.sched_setaffinity(0, everywhere)
    return rows


def describe_machine(python, on_gpu):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    parts = [
        processor[1] if processor else platform.machine(),
        run(python, "--version").strip(),
    ]
    if not on_gpu:
        return ", ".join([*parts, "fake driver"])
    query = "--query-gpu=name,driver_version"
    return ", ".join([*parts, run("nvidia-smi", query, "--format=csv,noheader").splitlines()[0]])


def main():
    arguments = parse_arguments()
    sys.path.insert(0, str(HERE.parent / "tests"))
    python, on_gpu = arguments.python, arguments.gpu
    include_folders, clients, environment = prepare(python, on_gpu)
    our_folder, their_folder = find_packages(arguments)
    floors = build_floors(python, our_folder, include_folders)
    with (
        Contender(True, python, [our_folder, floors, *clients], environment, on_gpu) as ours,
        Contender(False, python, [their_folder, *clients], environment, on_gpu) as theirs,
    ):
        contenders = {"ours": ours, "nvidia": theirs}
        tables = time_cases(ours, theirs, arguments)
        if not on_gpu and "free-threading" in run(python, "-VV"):
            tables["threads"] = time_threads(contenders)
        tables["package"] = start_up.measure(contenders, on_gpu)
    if not (arguments.gpu or arguments.no_build):
        tables["package"] |= time_commands(python)
    figures = {
        "machine": describe_machine(python, on_gpu),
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
