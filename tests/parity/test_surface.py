"""Every module, public name, field, enum value, parameter and capsule of NVIDIA's is in ours."""

import re

import pytest

from parity import run_script, unmet
from parity.differences import (
    ABSENT_MODULES,
    RELEASE_ABSENT_MODULES,
    RELEASE_SURFACE_DIFFERENCES,
    SURFACE_DIFFERENCES,
    listed_for,
)
from support import run_python


@pytest.fixture(scope="module")
def theirs(their_python):
    return run_script("surface", python=their_python)


@pytest.fixture(scope="module")
def ours(our_python, theirs):
    return run_script("surface", *theirs, python=our_python)


def judge(found, matches, listed, due):
    """What is found but not listed, and what is due but not found."""
    unlisted = [each for each in found if not any(matches(pattern, each) for pattern in listed)]
    stale = [pattern for pattern in due if not any(matches(pattern, each) for each in found)]
    return unlisted, stale


def test_each_interpreter_has_the_intended_package(our_python, their_python):
    code = "import cuda.bindings; print(hasattr(cuda.bindings, '__generator__'))"
    assert run_python(code, python=our_python) == "True\n"
    assert run_python(code, python=their_python) == "False\n"


def test_ours_has_every_module(ours, theirs, their_release):
    assert {"driver", "cydriver", "_internal.nvvm", "utils"} <= theirs.keys()
    lists = listed_for(their_release, ABSENT_MODULES, RELEASE_ABSENT_MODULES)
    assert judge(sorted(theirs.keys() - ours.keys()), re.fullmatch, *lists) == ([], [])


def test_ours_has_all_that_is_in_them(ours, theirs, their_release):
    problems = {
        f"{module}: {fact}": f"{module}: {line}"
        for module, facts in ours.items()
        for fact, value in theirs[module].items()
        for line in unmet({fact: value}, facts)
    }
    lists = listed_for(their_release, SURFACE_DIFFERENCES, RELEASE_SURFACE_DIFFERENCES)
    unlisted, stale = judge(
        problems, lambda each, fact: re.match(rf"(\S+: )?({each})", fact), *lists
    )
    assert not unlisted, "\n".join(problems[fact] for fact in unlisted)
    assert stale == []
