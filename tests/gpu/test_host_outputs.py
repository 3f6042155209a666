"""No shipped library writes beyond the room that the bindings make for its outputs on the host.

It needs a wheel that was built with `--add` for each.
"""

import json
import os
import subprocess
import sys
from collections.abc import Container
from pathlib import Path

import pytest

from gpu.device import in_a_process
from gpu.host_outputs import host_outputs
from support.cache import TESTS
from support.interpreters import run

pytestmark = pytest.mark.gpu

# How many functions must at least succeed, with CUDA 13.0. NVTX has no outputs.
REACHED = {
    "cublas": 145,
    "cublasLt": 19,
    "cufft": 23,
    "curand": 9,
    "cusolverDn": 221,
    "cusparse": 182,
    "nccl": 11,
}


def room_of(output: dict, function: dict) -> str:
    count = " ".join(term["text"] for term in output["count"]) or "1"
    if output["role"] == "typed_result":
        return next(each["name"] for each in function["parameters"] if each["role"] == "value_size")
    if output["role"] == "scalar":  # The sweep chooses float32 wherever it can.
        return f"{max(output['shape']['element']['bits'] // 8, 4)} * ({count})"
    return f"{output['element_size']} * ({count})"


def guarding_source(plan: dict, exported: Container[str], less: int) -> str:
    lines = [f"#include <{header}>" for header in ("stdbool.h", *plan["headers"])]
    for symbol, function in {each["symbol"]: each for each in plan["functions"]}.items():
        returned = function["c_type"].partition("(")[0]
        if returned == "void" or symbol not in exported:
            continue
        rooms = {each["name"]: room_of(each, function) for each in host_outputs(function)}
        names = [each["name"] for each in function["parameters"]]
        declared = ", ".join("{c_type} {name}".format_map(each) for each in function["parameters"])
        passed = ", ".join(f"{name}_.copy" if name in rooms else name for name in names)
        lines += [
            f'{returned} guarded_{symbol}({declared}) __asm__("{symbol}");',
            f"{returned} guarded_{symbol}({declared}) {{",
            *(
                f"  Guarded {name}_ = Guard({name}, {room} - {less});"
                for name, room in rooms.items()
            ),
            f'  __typeof__(guarded_{symbol})* real_ = Real("{symbol}");',
            f"  {returned} returned_ = real_({passed});",
            *(f"  CopyBack({name}_);" for name in rooms),
            "  return returned_;\n}",
        ]
    return "\n".join(lines)


def guarded_environment(plans: Path, name: str, folder: Path, less: int = 0) -> dict:
    """The bindings take a library that the process has already."""
    pytest.importorskip(f"cuda.bindings.checked.{name}", reason=f"build with --add {name}")
    code = f"""
        from cuda.bindings import trace
        from cuda.bindings._internal import {name} as loader
        with trace.Trace() as seen:
            loader._inspect_function_pointers()
        print(*[call.results["path"] for call in seen.calls if call.function == "load"][-1:])
    """
    real = Path(in_a_process(code).strip())
    flags = ["-std=gnu11", "-shared", "-fPIC", "-w", f"-Wl,-soname,{real.name}"]
    flags += ["-include", TESTS / "gpu/guard_pages.c", "-o", folder / real.name]
    flags += ["-I", Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "include")]
    flags += ["-I", real.parents[1] / "include"]
    # cuSPARSE's header declares some functions that its library lacks.
    exported = run("nm", "-D", "--defined-only", real).replace("@", " ").split()
    source = guarding_source(json.loads(plans.read_text())[name], set(exported), less)
    run("cc", *flags, "-xc", "-", "-ldl", input=source)
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(TESTS)]))
    own = {"GUARDS": str(folder / real.name), "REAL_LIBRARY": str(real), "PYTHONPATH": path}
    return {"NCCL_SOCKET_IFNAME": "lo", **os.environ, **own}


def sweep(plans: Path, name: str, environment: dict, *left_out: str):
    command = [sys.executable, "-m", "gpu.host_outputs", plans, name, *left_out]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", REACHED)
def test_no_function_writes_beyond_its_outputs(plans, name, tmp_path):
    environment, crashed = guarded_environment(plans, name, tmp_path), []
    while (done := sweep(plans, name, environment, *crashed)).returncode != 0:
        assert done.stdout.endswith(" ") and len(crashed) < 4, (crashed, done.stderr[-2000:])
        print(done.stderr[-300:])
        crashed.append(done.stdout.split()[-1])
    successes = dict(map(str.split, done.stdout.splitlines()))
    unreached = [function for function, count in successes.items() if count == "0"]
    print(f"{name}: {len(successes) - len(unreached)} of {len(successes)} succeeded.")
    reasons = {line.partition(":")[0]: line for line in done.stderr.splitlines()}
    print(*(reasons.get(function, function) for function in unreached), sep="\n")
    assert crashed == []
    assert len(successes) - len(unreached) >= REACHED[name]


def test_the_guard_pages_catch_too_little_room(plans, tmp_path):
    done = sweep(plans, "curand", guarded_environment(plans, "curand", tmp_path, less=1))
    assert (done.returncode, done.stdout) == (-11, "curandCreateGenerator ")
