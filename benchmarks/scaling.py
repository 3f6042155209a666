"""Measures `cuda-bindgen generate` on a header that holds several renamed copies of cuda.h.

Usage: python benchmarks/scaling.py [COPIES...]
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from cuda_bindgen.planner import shipped_libraries
from cuda_bindgen.toolkit import find_toolkit

ROUNDS = 2


def renamed(header, index):
    copy = re.sub(rb"\b(cu|CU|cl_|CIG_|NVCL|__cuda_)", rb"\g<1>K%d" % index, header)
    # The functions of each copy still return the library's status.
    return re.sub(rb"\bCUK\d+result(?!;)", b"CUresult", copy)


def measure(folder):
    """CPU seconds of all processes, and the peak MiB of the largest."""
    command = [sys.executable, "-m", "cuda_bindgen", "generate", "--toolkit", folder]
    command += ["--header", "nvml=toolkit"]  # It has none, so only its cuda.h is read.
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen([*command, "--out", out], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        log.seek(0)
        if status != 0:
            sys.exit(log.read())
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    header = find_toolkit(None, shipped_libraries()).header("cuda.h").read_bytes()
    print("| Copies | Header, MiB | CPU, s | Peak memory, MiB |\n|---|---|---|---|")
    for copies in map(int, sys.argv[1:] or ["1", "10"]):
        with tempfile.TemporaryDirectory() as folder:
            text = header + b"".join(renamed(header, index) for index in range(1, copies))
            Path(folder, "include").mkdir()
            Path(folder, "include", "cuda.h").write_bytes(text)
            seconds, memory = min(measure(folder) for _ in range(ROUNDS))
        print(f"| {copies} | {len(text) / 2**20:.1f} | {seconds:.1f} | {memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()
