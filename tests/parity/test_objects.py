"""Structs behave alike in both packages, whatever a program does with them."""

import re

import pytest

from fakes.build import build_cudart, build_driver
from parity import run_script
from parity.differences import OBJECT_DIFFERENCES, RELEASE_OBJECT_DIFFERENCES, listed_for


def first_differences(ours: list, theirs: list) -> list[str]:
    """What comes after a difference only repeats it."""
    for (step, our_changes), (their_step, their_changes) in zip(ours, theirs, strict=False):
        if step != their_step:
            return [f"{step}: NVIDIA's step is {their_step}"]
        facts = sorted(our_changes.keys() | their_changes.keys())
        if lines := [
            f"{step}: {fact}: NVIDIA has {their_changes.get(fact, 'no change')}, "
            f"ours {our_changes.get(fact, 'no change')}"
            for fact in facts
            if our_changes.get(fact, ()) != their_changes.get(fact, ())
        ]:
            return lines
    return []


@pytest.fixture(scope="module")
def differences(toolkit, our_python, their_python):
    lines, classes = [], 0
    for module, build in (("driver", build_driver), ("runtime", build_cudart)):
        ours, theirs = (
            run_script("objects", module, build(toolkit), python=python)
            for python in (our_python, their_python)
        )
        classes += len(theirs)
        for name, sequences in theirs.items():
            for pair in zip(ours[name], sequences, strict=True):
                assert "the process crashed" not in (step for step, _ in pair[0]), name
                lines += [f"{name}: {line}" for line in first_differences(*pair)]
    assert classes > 150
    return lines


def test_both_packages_agree(differences, their_release):
    listed, due = listed_for(their_release, OBJECT_DIFFERENCES, RELEASE_OBJECT_DIFFERENCES)
    problems = [line for line in differences if not re.search("|".join(listed), line)]
    assert not problems, "\n".join(problems[:40])
    assert [each for each in due if not re.search(each, "\n".join(differences))] == []
