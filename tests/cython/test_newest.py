"""What only the newest toolkit's package has, or lacks in its headers."""

import ast

import pytest

from fakes.build import build_driver, environment
from support import run_python
from support.extensions import build_extension
from support.wheels import NEWEST_RELEASE, python_with, toolkit_of

CLIENT = """
from cuda.bindings cimport cydriver

def any_domain():
    return cydriver.CU_DEV_SM_RESOURCE_GROUP_LOCALITY_DOMAIN_ID_ANY

def create_context():
    cdef cydriver.CUcontext context
    return <int>cydriver.cuCtxCreate_v2(&context, 0, 0)
"""


@pytest.fixture(scope="module", params=["c", "c++"])
def evaluate(request):
    python = python_with(NEWEST_RELEASE, "numpy")
    (toolkit,) = toolkit_of(NEWEST_RELEASE).glob("nvidia/cu[0-9]*")
    client = build_extension("newest", CLIENT, request.param, python, [toolkit])
    env = client.environment | environment(build_driver(toolkit))
    start = "import newest; from cuda.bindings import driver\n"
    return lambda code: ast.literal_eval(run_python(start + code, python=python, env=env))


def test_a_wide_constant_is_the_same_number_as_in_python(evaluate):
    code = "print([newest.any_domain(), driver.CU_DEV_SM_RESOURCE_GROUP_LOCALITY_DOMAIN_ID_ANY])"
    assert evaluate(code) == [2**32 - 1] * 2


def test_a_function_that_the_header_hides_is_looked_up_by_its_own_symbol(evaluate):
    code = "try: newest.create_context()\nexcept RuntimeError as error: print(repr(str(error)))"
    assert "cuCtxCreate_v2" in evaluate(code)  # The fake is typed from that header.
