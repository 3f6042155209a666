"""Fetches a toolkit as NVIDIA's wheels, through pip, into a per-user cache."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import Library


def _cache() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base) / "cuda-bindgen" / "toolkits"


def fetch(version: str, libraries: Sequence[Library]) -> Path:
    """The folder that holds the wheels of a release such as 13.0."""
    folder = _cache() / version
    if folder.is_dir():
        return folder
    major = version.partition(".")[0]
    names = dict.fromkeys(name for library in libraries for name in library.wheels.get(major, []))
    if not names:
        raise BindgenError(f"the rules name no wheels for CUDA {major}; give --toolkit a folder")
    notice(f"fetching the wheels of CUDA {version} into {folder}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # The cache only ever gets whole toolkits, whatever is interrupted or runs beside this.
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".fetch-") as scratch:
        target = Path(scratch) / version
        command = [sys.executable, "-m", "pip", "install", "--no-deps", "--only-binary=:all:"]
        command += ["--no-compile", "--target", str(target), *(f"{n}=={version}.*" for n in names)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            reason = (done.stderr.strip().splitlines() or ["no message"])[-1]
            raise BindgenError(f"pip could not fetch CUDA {version}: {reason}")
        try:
            target.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise
    return folder
