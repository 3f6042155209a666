"""Runs pip with the user's indexes, proxies and certificates, but not their rules for installs."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import platform_options

COMMAND = (sys.executable, "-m", "pip", "--disable-pip-version-check")
# As variables, these also override pip's configuration files.
NEUTRAL_SETTINGS = {
    **{f"PIP_{name}": os.devnull for name in ("CONSTRAINT", "REQUIREMENT")},
    **{f"PIP_{name}": "0" for name in ("QUIET", "VERBOSE", "DRY_RUN", "PRE", "USER")},
    **{f"PIP_REQUIRE_{name}": "0" for name in ("HASHES", "VIRTUALENV")},
}
# pip refuses build constraints where there is no environment to constrain. It skips an empty value.
NO_ISOLATION = {"PIP_BUILD_CONSTRAINT": " "}


def ask(goal: str, machine: str, *arguments: str | Path) -> str:
    """What a command about that machine's wheels prints. Its error completes "pip could not"."""
    command = [*COMMAND, *arguments, "--only-binary=:all:", *platform_options(machine)]
    environment = os.environ | NEUTRAL_SETTINGS
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise BindgenError(f"pip could not {goal}. It said:\n{done.stderr.strip()}")
    return done.stdout


def install(
    goal: str, machine: str, folder: Path, arguments: Sequence[str | Path], alone: bool = True
) -> None:
    options = ["--no-compile", f"--target={folder}", "--prefix=", "--root=/"]
    options += ["--no-deps"] if alone else []
    ask(goal, machine, "install", *options, *arguments)
