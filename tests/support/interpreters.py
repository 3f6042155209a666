"""Runs programs in other processes: this Python, or one that has NVIDIA's bindings."""

import os
import subprocess
import sys
import textwrap
from collections.abc import Mapping
from pathlib import Path

from support.cache import TESTS, cached, skip_if_quick
from support.system import IS_WINDOWS, run_on_linux


def run(*command: object, **options) -> str:
    """Returns the command's output. If it fails, so does the test, with all that it printed."""
    words = [str(word) for word in command]
    if IS_WINDOWS and words[0].startswith("/"):
        process = run_on_linux(words, **options)
    else:
        process = subprocess.run(words, capture_output=True, text=True, **options)
    if process.returncode != 0:
        raise AssertionError(
            f"{words[0]} exited with {process.returncode}:\n{process.stdout}{process.stderr}"
        )
    return process.stdout


def run_python(
    code: str,
    *arguments: object,
    python: Path | str = sys.executable,
    env: Mapping[str, str | None] | None = None,
    timeout: float = 120,
) -> str:
    """Runs `code`, which may be indented, in a fresh interpreter and returns its output.

    `env` is added to this process's environment, where None unsets. The code can import `fakes`.
    """
    env = dict(env or {})
    # Not inherited: a path to our package would shadow the one that another interpreter has.
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [env.get("PYTHONPATH"), str(TESTS)]))
    command = [python, "-X", "faulthandler", "-c", textwrap.dedent(code), *arguments]
    variables = {name: value for name, value in {**os.environ, **env}.items() if value is not None}
    return run(*command, env=variables, timeout=timeout)


def nvidia_python(version: str) -> Path:
    """An interpreter, in an environment of its own, with that release of NVIDIA's cuda-bindings."""
    skip_if_quick()
    if IS_WINDOWS:
        return Path(os.environ["NVIDIA_PYTHON"])

    def install(folder: Path) -> None:
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python"]
        run(*pip, "install", "--only-binary=:all:", f"cuda-bindings=={version}", "numpy")

    name = f"nvidia-{version.replace('*', 'x')}"
    return cached(name, [sys.version, sys.base_prefix, "numpy"], install) / "bin" / "python"
