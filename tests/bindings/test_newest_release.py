"""What only the newest toolkit's package has."""

import ast

from support import run_python
from support.wheels import NEWEST_RELEASE, python_with, toolkit_of


def evaluate(code, **env):
    return ast.literal_eval(run_python(code, python=python_with(NEWEST_RELEASE, "numpy"), env=env))


def test_one_method_sets_two_lists_and_their_count():
    assert evaluate("""
        from cuda.bindings import driver
        batch = driver.CUDA_MEMCPY_BATCH_NODE_PARAMS_V1()
        batch.set_dsts_srcs([1, 2], srcs=[driver.CUdeviceptr(3), 4])
        try:
            batch.set_dsts_srcs([5], [6, 7])
        except ValueError:
            print([batch.count, [int(each) for each in batch.dsts + batch.srcs]])
    """) == [2, [1, 2, 3, 4]]


def test_a_fatbin_is_destroyed_by_either_keyword():
    (library,) = toolkit_of(NEWEST_RELEASE).glob("nvidia/*/lib/libnvfatbin.so.*")
    code = """
        from cuda.bindings.nvfatbin import create, destroy
        results = [destroy(handle=create([], 0)), destroy(handle_indirect=create([], 0))]
        try:
            destroy(handle=0, handle_indirect=0)
        except TypeError:
            print(results)
    """
    assert evaluate(code, LD_LIBRARY_PATH=str(library.parent)) == [None, None]
