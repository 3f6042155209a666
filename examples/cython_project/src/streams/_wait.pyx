from cuda.bindings cimport cydriver
from cuda.bindings.driver cimport CUstream


def wait(CUstream stream not None):
    """Returns once the stream's work is done. Other threads run meanwhile."""
    cdef cydriver.CUstream handle = stream._pvt_ptr[0]
    cdef cydriver.CUresult status
    with nogil:
        status = cydriver.cuStreamSynchronize(handle)
    if status != cydriver.CUDA_SUCCESS:
        raise RuntimeError(f"cuStreamSynchronize gave status {<int>status}")
