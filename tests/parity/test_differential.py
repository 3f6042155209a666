"""Every driver function gives the same C call and the same result in both packages."""

import re

import pytest

from fakes.build import build_driver
from parity.differences import (
    DIFFERENCES,
    OBSERVED_IN,
    RAISING_DIFFERENCES,
    RELEASE_DIFFERENCES,
    RELEASE_UNREACHABLE,
    UNREACHABLE,
    listed_for,
)
from parity.reports import call_all, disagreements, function_names, stale, surprises
from support import find_toolkit
from support.cache import ROOT


def pytest_generate_tests(metafunc):
    if "name" in metafunc.fixturenames:
        metafunc.parametrize("name", function_names(build_driver(find_toolkit())))


@pytest.fixture(scope="module")
def ours(toolkit, our_python):
    return call_all("driver", build_driver(toolkit), our_python)


@pytest.fixture(scope="module")
def theirs(toolkit, their_python):
    return call_all("driver", build_driver(toolkit), their_python)


@pytest.fixture
def observed_release(their_release):
    if their_release != OBSERVED_IN:
        pytest.skip(f"the differences were observed in {OBSERVED_IN}, not in {their_release}")


def test_both_packages_agree(name, ours, theirs, their_release):
    listed, _ = listed_for(their_release, DIFFERENCES, RELEASE_DIFFERENCES)
    if name not in theirs:
        unreachable, _ = listed_for(their_release, UNREACHABLE, RELEASE_UNREACHABLE)
        assert re.fullmatch("|".join(unreachable), name), (
            "NVIDIA's package lacks it: list it as unreachable"
        )
        problems = []
    else:
        assert name in ours
        problems = [
            text
            for case, fact, text in disagreements(ours[name], theirs[name])
            if not any(difference.covers(name, case, fact) for difference in listed)
        ]
    # This also holds where NVIDIA is no guide, and where both would fail in the same way.
    problems = surprises(ours.get(name, {})) + problems
    assert not problems, "\n".join(problems[:40])


def test_no_listed_difference_is_stale(toolkit, ours, theirs, their_release):
    _, due = listed_for(their_release, DIFFERENCES, RELEASE_DIFFERENCES)
    assert [name for each in due for name in each.functions.split() if name not in theirs] == []
    assert stale(due, ours, theirs) == []
    _, patterns = listed_for(their_release, UNREACHABLE, RELEASE_UNREACHABLE)
    lacking = set(function_names(build_driver(toolkit))) - theirs.keys()
    assert [each for each in patterns if not any(re.fullmatch(each, n) for n in lacking)] == []


@pytest.mark.usefixtures("observed_release")
def test_nvidia_does_what_the_samples_expect(theirs):
    """Checks the harness: outside the listed differences, its expectations are NVIDIA's."""
    unexplained = [
        (name, case, fact)
        for name, cases in theirs.items()
        for case, report in cases.items()
        for fact, value in report["wanted"].items()
        if report["found"].get(fact, "nothing") != value
        and not any(difference.covers(name, case, fact) for difference in DIFFERENCES)
    ]
    assert unexplained == []


def test_the_listed_differences_are_documented():
    words = set(re.findall(r"\w+", (ROOT / "docs" / "differences.md").read_text()))
    listed = {function for each in DIFFERENCES for function in each.functions.split()}
    assert sorted(listed - words) == []
    squeezed = {
        f"{start}{word.replace('_', '').lower()}"
        for word in words
        for start in ("", "nvml", "cufile")
    }
    listed = {function for each in RAISING_DIFFERENCES for function in each.functions.split()}
    assert sorted(each for each in listed if each.replace("_", "").lower() not in squeezed) == []
