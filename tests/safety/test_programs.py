"""Runs the programs that the plans drive, on the installed build and on special ones."""

import pytest

from safety import builds
from safety.library import surfaces_of
from support import run_python


def functions_of(plans):
    """Each as often as there are modules that have it, and likewise below."""
    functions = [f for plan in plans for f in plan["api"]["functions"] * len(surfaces_of(plan))]
    return [each for each in functions if each["state"] != "skipped"]


def fields_of(plans):
    classes = [c for plan in plans for c in plan["surfaces"][0]["classes"] * len(surfaces_of(plan))]
    return [field for each in classes for field in each["fields"]]


def assert_all_was_attacked(tally, plans):
    assert tally["functions"] == len(functions_of(plans))
    assert tally["fields"] == sum(field["role"] != "lent_list" for field in fields_of(plans))
    assert 0 < tally["refused calls"] < tally["calls"]


with_and_without_trace = pytest.mark.parametrize("traced", [False, True])


@with_and_without_trace
def test_wrong_values_are_refused_by_name(run_program, plans, traced):
    assert_all_was_attacked(run_program("hostile", 1, traced=traced), plans)


@pytest.mark.parametrize("only", ["driver", pytest.param(None, marks=pytest.mark.large)])
def test_sanitizers_find_nothing(run_program, plans, only):
    plans = [plan for plan in plans if only in (None, plan["library"]["name"])]
    env = builds.sanitized_environment({plan["library"]["name"] for plan in plans})
    overrun = """
        from cuda.bindings import driver
        small = driver.CUmemLocation()
        driver.CUDA_MEMCPY2D(_ptr=small.getPtr()).srcHost
    """
    with pytest.raises(AssertionError, match="heap-buffer-overflow"):
        run_python(overrun, env=env)
    assert_all_was_attacked(run_program("hostile", 2, env=env), plans)


@with_and_without_trace
@pytest.mark.parametrize("rounds", [5000, pytest.param(1_000_000, marks=pytest.mark.large)])
def test_no_role_leaks(run_program, plans, rounds, traced):
    # Caches come and go, but by far less than the least that one leak in each round would add.
    allowed = {"bytes": 16_384, "objects": 100, "references": 100}

    def excess(growth):
        return {name: amount for name, amount in growth.items() if abs(amount) > allowed[name]}

    growths = run_program("leaks", rounds, traced=traced)
    assert excess(growths.pop("control")).keys() == allowed.keys()
    assert {role: excess(growth) for role, growth in growths.items() if excess(growth)} == {}
    roles = {("parameter", p["role"]) for f in functions_of(plans) for p in f["parameters"]}
    roles |= {("field", field["role"]) for field in fields_of(plans)}
    assert {tuple(role.split()[:2]) for role in growths} == roles


@with_and_without_trace
def test_threads(run_program, traced):
    run_program("threads", 500, traced=traced)


@pytest.mark.large
def test_threads_without_the_gil(run_program, plans):
    python = builds.free_threaded_python()
    env = builds.environment_for(python) | {"PYTHON_GIL": None}
    assert run_program("threads", 50_000, python, env) == {"gil": False}
    assert_all_was_attacked(run_program("hostile", 3, python, env), plans)
