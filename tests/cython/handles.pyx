"""A client that cimports the Python classes of handles."""

cimport cuda.bindings.driver as driver
from cuda.bindings cimport cydriver
from cuda.bindings.nvrtc cimport nvrtcProgram
from cuda.bindings.runtime cimport cudaArray_t, cudaStream_t
from libc.stdint cimport uintptr_t


def addresses(driver.CUstream stream, cudaStream_t other, cudaArray_t array, nvrtcProgram program):
    return (
        <uintptr_t>stream._pvt_ptr[0],
        <uintptr_t>other._pvt_ptr[0],
        <uintptr_t>array._pvt_ptr[0],
        <uintptr_t>program._pvt_ptr[0],
    )


def create_event():
    cdef driver.CUevent event = driver.CUevent()
    cydriver.cuEventCreate(event._pvt_ptr, 0)
    return event
