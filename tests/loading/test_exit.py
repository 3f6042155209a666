"""C++ clients, cuda.core among them, call the capsules from destructors that outlive Python."""

import pytest

from fakes.build import build_driver, environment
from support import run_python

CALL_AT_EXIT = """
import ctypes, sys
from cuda.bindings import cydriver

api = ctypes.pythonapi
api.PyCapsule_GetName.restype = ctypes.c_char_p
api.PyCapsule_GetPointer.restype = ctypes.c_void_p

def address(name):
    capsule = ctypes.py_object(cydriver.__pyx_capi__[name])
    return api.PyCapsule_GetPointer(capsule, api.PyCapsule_GetName(capsule))

if sys.argv[1] == "used":
    assert ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_uint)(address("cuInit"))(0) == 0
print(ctypes.CDLL(None).on_exit(ctypes.c_void_p(address("cuCtxSynchronize")), None))
"""


@pytest.mark.parametrize("driver", ["used", "never used"])
def test_a_function_can_have_its_first_call_after_python_has_ended(toolkit, driver):
    assert run_python(CALL_AT_EXIT, driver, env=environment(build_driver(toolkit))) == "0\n"
