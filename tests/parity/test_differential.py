"""Every driver function gives the same C call and the same result in both packages."""

import re

import pytest

from fakes.build import build_driver
from parity.differences import (
    DIFFERENCES,
    OBSERVED_IN,
    RELEASE_DIFFERENCES,
    is_unreachable,
    line_of,
)
from parity.reports import call_all, function_names, surprises
from support import find_toolkit
from support.cache import ROOT

LISTED = [
    pytest.param(difference, function, id=f"{function}-{index}")
    for index, difference in enumerate(DIFFERENCES)
    for function in difference.functions.split()
]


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


def disagreements(ours: dict, theirs: dict):
    """The case, the fact and a description, for each fact that is not the same on both sides."""
    for case in theirs | ours:
        mine, other = (side[case]["found"] if case in side else {} for side in (ours, theirs))
        for fact in other | mine:
            found, wanted = mine.get(fact, "nothing"), other.get(fact, "nothing")
            if found != wanted:
                yield case, fact, f"[{case}] {fact}: NVIDIA has {wanted!r}, ours {found!r}"


def test_both_packages_agree(name, ours, theirs, their_release):
    listed = DIFFERENCES + RELEASE_DIFFERENCES.get(line_of(their_release), [])
    if name not in theirs:
        assert is_unreachable(name), "NVIDIA's package lacks it: list it as unreachable"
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


@pytest.mark.usefixtures("observed_release")
@pytest.mark.parametrize(("difference", "function"), LISTED)
def test_a_listed_difference_still_differs(difference, function, ours, theirs):
    found = disagreements(ours[function], theirs[function])
    assert any(difference.covers(function, case, fact) for case, fact, _ in found)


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
    listed = {function for difference in DIFFERENCES for function in difference.functions.split()}
    assert sorted(listed - words) == []
