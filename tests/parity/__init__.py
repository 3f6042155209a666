"""Compares our package with NVIDIA's, which runs as a black box in an environment of its own.

A script runs under each package and prints facts: flat dicts from a description to a value. The
scripts, and all that they import, need only the standard library and NumPy.

To check another toolkit: CUDA_HOME=T pytest tests/parity --our-python P [--nvidia-release R]
"""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

from parity.crashes import JOURNAL
from support import run_python


def run_script(name: str, *arguments: str, python: Path, env: Mapping[str, str] | None = None):
    """What the `main` of a script in this package returns under that interpreter."""
    code = f"""
        import json, sys
        from parity.{name} import main

        print(json.dumps(main(*sys.argv[1:])))
    """
    with tempfile.TemporaryDirectory() as folder:
        journal = Path(folder, "journal")
        journal.touch()
        env = {**(env or {}), JOURNAL: str(journal)}
        while True:
            size = journal.stat().st_size
            try:
                return json.loads(run_python(code, *arguments, python=python, env=env, timeout=600))
            except AssertionError:
                if journal.stat().st_size == size:
                    raise


def codes_of(error: Exception) -> dict:
    """Its attributes, but for those that only our exceptions have."""
    own = ("function", "log", "results")
    return {name: value for name, value in sorted(vars(error).items()) if name not in own}


def unmet(wanted: dict, found: dict) -> list[str]:
    """A line for each wanted fact that is missing or different. More facts are welcome."""
    return [
        f"{fact}: wanted {value!r}, found {repr(found[fact]) if fact in found else 'nothing'}"
        for fact, value in wanted.items()
        if fact not in found or found[fact] != value
    ]
