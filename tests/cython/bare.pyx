"""A client that takes names out of the modules, all of them or one by one."""

from cuda.bindings.cydriver cimport *
from cuda.bindings.cynvjitlink cimport *
from cuda.bindings.cynvrtc cimport *
from cuda.bindings.cynvvm cimport *
from cuda.bindings.cyruntime cimport (
    cudaError, cudaError_t, cudaGetErrorName, cudaMemcpyKind, cudaStream_t
)

# A C library's own declarations must meet the same types.
cdef extern from *:
    """
    #include <cuda_runtime_api.h>
    static size_t address_of(cudaStream_t stream) { return (size_t)stream; }
    """
    size_t address_of(cudaStream_t stream) nogil


def create_stream():
    cdef CUstream stream = NULL
    cdef CUresult status
    with nogil:
        status = cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING)
    return status == CUDA_SUCCESS, address_of(<cudaStream_t>stream)


def names():
    cdef cudaError_t status = cudaError.cudaErrorInvalidValue
    return (
        cudaGetErrorName(status),
        nvrtcGetErrorString(NVRTC_ERROR_COMPILATION),
        <int>cudaMemcpyKind.cudaMemcpyDefault,
        <int>NVJITLINK_INPUT_PTX,
        <int>NVVM_ERROR_INVALID_IR,
    )
