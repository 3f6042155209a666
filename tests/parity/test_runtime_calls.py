"""Every runtime function hands cudart what it was given, and returns what cudart wrote.

NVIDIA's package links cudart statically, so here it cannot be the reference.
"""

import sys

import pytest

from fakes.build import build_cudart
from parity.reports import call_all, function_names, surprises
from support import find_toolkit


def pytest_generate_tests(metafunc):
    metafunc.parametrize("name", function_names(build_cudart(find_toolkit())))


@pytest.fixture(scope="module")
def shared_cudart_python() -> dict[str, str]:
    """The variables with which this Python's runtime module opens a shared cudart."""
    from support.shared_cudart import shared_cudart_environment

    return shared_cudart_environment()


@pytest.fixture(scope="module")
def reports(toolkit, shared_cudart_python):
    return call_all("runtime", build_cudart(toolkit), sys.executable, shared_cudart_python)


def test_the_call_arrives_as_given(name, reports):
    problems = surprises(reports[name])
    assert not problems, "\n".join(problems[:40])
