"""Runs the suites that use FakeGPU. It leaves caches behind, so each has a process of its own."""

import os
import re
import sys
from pathlib import Path

import pytest

from support.interpreters import run

FOLDER = Path(__file__).with_name("scenarios")
NAMES = ["devices", "memory", "work", "kernels", "mistakes", "fault"]
FILES = [FOLDER / f"{name}.py" for name in NAMES]


def passed_tests(*files, **variables):
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", *files]
    return re.findall(r"::(test_\w+).* PASSED", run(*command, env=os.environ | variables))


@pytest.mark.parametrize("gpu", ["fake", pytest.param("real", marks=pytest.mark.gpu)])
def test_scenarios(gpu):
    passed = passed_tests(*FILES, SCENARIOS_ON=gpu)
    assert len(passed) >= 150
    assert sum(name.startswith("test_mistake") for name in passed) >= len(passed) / 3


def test_controls():
    assert passed_tests(*sorted(FOLDER.with_name("controls").glob("*.py")))
