# cython: language_level=3, freethreading_compatible=True
"""The same call through cydriver, and through a plain C function pointer."""

from libc.stdint cimport uintptr_t

from cuda.bindings cimport cydriver

from cuda.bindings._internal.driver import _inspect_function_pointer

ctypedef cydriver.CUresult (*GetCurrent)(cydriver.CUcontext*) noexcept nogil


def through_cydriver(long count):
    cdef cydriver.CUcontext context
    with nogil:
        for _ in range(count):
            cydriver.cuCtxGetCurrent(&context)


def through_pointer(long count):
    cdef cydriver.CUcontext context
    cdef GetCurrent get_current = <GetCurrent><uintptr_t>_inspect_function_pointer("__cuCtxGetCurrent")
    with nogil:
        for _ in range(count):
            get_current(&context)
