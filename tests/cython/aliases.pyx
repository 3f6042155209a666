"""A client of what NVIDIA's 13.0 package lacks: libnvvm's second name, and NVML."""

from cuda.bindings cimport cylibnvvm, cynvml, cynvvm
from cuda.bindings.cylibnvvm cimport NVVM_SUCCESS, nvvmVersion


def version():
    cdef int major = 0, minor = 0
    cdef cynvvm.nvvmResult status
    with nogil:
        status = nvvmVersion(&major, &minor)
    return status == NVVM_SUCCESS == cylibnvvm.nvvmIRVersion(NULL, NULL, NULL, NULL), (major, minor)


def total_memory(size_t device):
    cdef cynvml.nvmlMemory_t memory
    cdef cynvml.nvmlReturn_t status
    with nogil:
        status = cynvml.nvmlDeviceGetMemoryInfo(<cynvml.nvmlDevice_t>device, &memory)
    return status == cynvml.NVML_SUCCESS, memory.total
