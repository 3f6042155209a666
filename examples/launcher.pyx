"""Launches a kernel many times without the GIL. launch_from_cython.py builds and calls this."""

from cuda.bindings cimport cydriver
from cuda.bindings.driver cimport CUdeviceptr, CUfunction


def launch_repeatedly(CUfunction kernel not None, CUdeviceptr total not None, int times):
    """Launches kernel(total, step) for each step below `times`. Returns the first failure, or 0."""
    cdef cydriver.CUfunction function = kernel._pvt_ptr[0]
    cdef cydriver.CUresult status = cydriver.CUDA_SUCCESS
    cdef int step = 0
    cdef void* arguments[2]
    arguments[0] = total._pvt_ptr
    arguments[1] = &step
    with nogil:
        while step < times and status == cydriver.CUDA_SUCCESS:
            status = cydriver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL)
            step += 1
    return <int>status
