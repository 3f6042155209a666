"""Times what a program pays before its first call, in new processes."""

from contenders import Contender

STARTS = 30

_TIMED = """
import os, sys, time
def resident():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
{before}
memory, start = resident(), time.perf_counter()
{timed}
print([(time.perf_counter() - start) * 1e3, (resident() - memory) / 2**20])
"""
_IMPORT = "from cuda.bindings import driver, runtime"
_STARS = "from cuda.bindings.driver import *; from cuda.bindings.runtime import *"
_LAUNCH = """
import ctypes
arguments = (1, 2), (ctypes.c_void_p, ctypes.c_int)
assert driver.cuLaunchKernel(1, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0)[0] == 0
"""
_LIST_MODULES = """
import sys, cuda.core
names = [name for name, module in sys.modules.items() if getattr(module, "__file__", None)]
import json
print(json.dumps(names))
"""


def _best(programs: dict[str, tuple[Contender, str, str]]) -> dict[str, list[float]]:
    """The least ms and MiB of each. A program is its package, its set-up and what is timed."""
    samples = {key: [] for key in programs}
    for _ in range(STARTS):
        for key, (contender, before, timed) in programs.items():
            samples[key].append(contender.python("-c", _TIMED.format(before=before, timed=timed)))
    return {key: list(map(min, zip(*taken, strict=True))) for key, taken in samples.items()}


def _row(contenders: dict[str, Contender], timed: str, before: str = "") -> list[dict]:
    best = _best({who: (contender, before, timed) for who, contender in contenders.items()})
    return [{who: figures[index] for who, figures in best.items()} for index in range(2)]


def _share_of_cuda_core(contenders: dict[str, Contender]) -> dict[str, float]:
    """Its import, less the same where the bindings and all their classes are already there."""

    def importing(names: list[str]) -> str:
        return f"import importlib\nfor name in {names}: vars(importlib.import_module(name))\n"

    loaded = {who: contender.python("-c", _LIST_MODULES) for who, contender in contenders.items()}
    own = ("cuda.core", "cuda.bindings", "_cuda_bindings")
    others = importing([name for name in loaded["ours"] if not name.startswith(own)])
    programs = {}
    for who, contender in contenders.items():
        bindings = importing([name for name in loaded[who] if name.startswith("cuda.bindings")])
        programs[who] = (contender, others, "import cuda.core")
        programs[f"{who}, ready"] = (contender, others + bindings, "import cuda.core")
    best = _best(programs)
    return {who: best[who][0] - best[f"{who}, ready"][0] for who in contenders}


def measure(contenders: dict[str, Contender], on_gpu: bool) -> dict[str, dict]:
    rows = dict(zip(["import, ms", "import, MiB added"], _row(contenders, _IMPORT), strict=True))
    rows["import, with `enum` loaded, ms"] = _row(contenders, _IMPORT, "import enum")[0]
    rows["`import *`, ms"] = _row(contenders, _STARS)[0]
    if not on_gpu:
        rows["import and first launch, ms"] = _row(contenders, _IMPORT + _LAUNCH)[0]
        rows["share of `import cuda.core`, ms"] = _share_of_cuda_core(contenders)
    sizes = {who: contender.bytes_by_library() for who, contender in contenders.items()}
    shared = sizes["ours"].keys() & sizes["nvidia"].keys()
    rows[f"modules of the {len(shared)} libraries in both, MiB"] = {
        who: sum(each[library] for library in shared) / 2**20 for who, each in sizes.items()
    }
    return rows
