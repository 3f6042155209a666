"""A client of libnvvm's second name, which NVIDIA's package lacks."""

from cuda.bindings cimport cylibnvvm, cynvvm
from cuda.bindings.cylibnvvm cimport NVVM_SUCCESS, nvvmVersion


def version():
    cdef int major = 0, minor = 0
    cdef cynvvm.nvvmResult status
    with nogil:
        status = nvvmVersion(&major, &minor)
    return status == NVVM_SUCCESS == cylibnvvm.nvvmIRVersion(NULL, NULL, NULL, NULL), (major, minor)
