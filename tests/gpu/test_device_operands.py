"""A tensor that passes the check of its size is large enough for the library.

It needs a wheel that was built with `--add` for each.
"""

import os
import subprocess
import sys

import pytest

from support.cache import TESTS

pytestmark = pytest.mark.gpu

# How many functions must at least succeed, with CUDA 13.0.
REACHED = {"cublas": 751, "cusolverDn": 127, "cusparse": 49}


def sweep(plans, name, shape, after="", missing=0):
    pytest.importorskip(f"cuda.bindings.checked.{name}", reason=f"build with --add {name}")
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(TESTS)]))
    command = [sys.executable, "-m", "gpu.device_operands", plans, name, shape, after, missing]
    return subprocess.run(
        list(map(str, command)),
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=False,
    )


# The libraries change their algorithms with the size.
@pytest.mark.parametrize("shape", ["7x5", "5x7", "70x45", "45x70"])
@pytest.mark.parametrize("name", REACHED)
def test_no_function_reaches_beyond_the_least_tensors(plans, name, shape):
    faulted, successes, reasons = [], {}, {}
    while True:
        done = sweep(plans, name, shape, *faulted[-1:])
        *finished, last = done.stdout.split("\n")
        successes |= map(str.split, finished)
        reasons |= {line.partition(":")[0]: line for line in done.stderr.splitlines()}
        if done.returncode == 0:
            break
        assert last and len(faulted) < 12, (faulted, done.stderr[-2000:])
        print(last, done.stderr[-400:])
        faulted.append(last.strip())
    unreached = [function for function, count in successes.items() if count == "0"]
    print(f"{name}: {len(successes) - len(unreached)} of {len(successes)} succeeded.")
    print(*(reasons.get(function, function) for function in unreached), sep="\n")
    assert faulted == []
    assert len(successes) - len(unreached) >= REACHED[name]


def test_the_unmapped_page_catches_one_missing_element(plans):
    done = sweep(plans, "cublas", "7x5", after="cublasSscal_v2", missing=1)
    assert done.returncode != 0 and "CUDA_ERROR_ILLEGAL_ADDRESS" in done.stderr
