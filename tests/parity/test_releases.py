"""The parity tests pass for other toolkits too, against NVIDIA's matching release."""

import os
import re
import sys

import pytest

from parity import run_script
from support import nvidia_python
from support.cache import ROOT, TESTS
from support.interpreters import run
from support.wheels import NEWEST_RELEASE, python_with, toolkit_of

RELEASES = [pytest.param("12.9", "12.9.11", marks=pytest.mark.large), (NEWEST_RELEASE, "13.5.1")]
NOT_IN_NVIDIAS = {"12.9.11": {"cudla"}, "13.5.1": set()}


@pytest.mark.parametrize("subject", ["surface", "differential", "raising", "objects"])
@pytest.mark.parametrize(("release", "reference"), RELEASES)
def test_parity_holds(release, reference, subject):
    command = [sys.executable, "-m", "pytest", "-q", TESTS / "parity" / f"test_{subject}.py"]
    command += ["--our-python", python_with(release, "numpy"), "--nvidia-release", reference]
    output = run(*command, cwd=ROOT, env=os.environ | {"CUDA_HOME": str(toolkit_of(release))})
    skipped = set(re.findall(r"has no (\S+)", output))
    assert skipped <= NOT_IN_NVIDIAS[reference], "a library was skipped"


@pytest.mark.parametrize(("release", "reference"), RELEASES)
def test_the_real_nvfatbin_packs_the_same_bytes(release, reference):
    (library,) = toolkit_of(release).glob("nvidia/*/lib/libnvfatbin.so.*")
    env = {"LD_LIBRARY_PATH": str(library.parent), "CUDA_HOME": None}
    ours = run_script("fatbin", python=python_with(release, "numpy"), env=env)
    assert b".entry nothing".hex() in ours["fatbin"]
    assert ours == run_script("fatbin", python=nvidia_python(reference), env=env)


def test_the_second_nvrtc_module_answers_alike():
    release, reference = RELEASES[-1]
    (library,) = toolkit_of(release).glob("nvidia/*/lib/libnvrtc.so.*")
    env = {"LD_LIBRARY_PATH": str(library.parent), "CUDA_HOME": None}
    ours = run_script("second_nvrtc", python=python_with(release, "numpy"), env=env)
    assert any("ELF" in str(value) for value in ours.values())
    assert any("default_program" in str(value) for value in ours.values())
    assert ours == run_script("second_nvrtc", python=nvidia_python(reference), env=env)
