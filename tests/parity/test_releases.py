"""The parity tests pass for other toolkits too, against NVIDIA's matching release."""

import os
import sys

import pytest

from cuda_bindgen import planner, toolkit
from parity import run_script
from support import nvidia_python
from support.cache import ROOT, TESTS
from support.interpreters import run


@pytest.mark.large
@pytest.mark.parametrize(("release", "reference"), [("12.9", "12.9.11"), ("13.5", "13.5.1")])
def test_parity_holds(release, reference, tmp_path):
    (home,) = toolkit.find_toolkit(release, planner.shipped_libraries()).roots
    build = ["build", "--strict", "--no-build-isolation", "--toolkit", home, "--out", tmp_path]
    run(sys.executable, "-m", "cuda_bindgen", *build)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", *tmp_path.glob("*.whl"))
    tests = [TESTS / "parity" / name for name in ("test_surface.py", "test_differential.py")]
    command = [sys.executable, "-m", "pytest", "-q", *tests, "--our-python", python]
    command += ["--nvidia-release", reference]
    run(*command, cwd=ROOT, env=os.environ | {"CUDA_HOME": str(home)})

    (library,) = home.glob("nvidia/*/lib/libnvfatbin.so.*")
    env = {"LD_LIBRARY_PATH": str(library.parent), "CUDA_HOME": None}
    ours = run_script("fatbin", python=python, env=env)
    assert b".entry nothing".hex() in ours["fatbin"]
    assert ours == run_script("fatbin", python=nvidia_python(reference), env=env)
