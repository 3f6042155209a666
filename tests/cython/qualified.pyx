"""A client that cimports all five modules at once, and qualifies each name."""

cimport cuda.bindings.cyruntime as rt
from cpython.exc cimport PyErr_Clear, PyErr_Occurred
from cuda.bindings cimport cydriver, cynvjitlink, cynvrtc, cynvvm
from libc.stdint cimport uintptr_t
from libc.string cimport memset


def allocate(size_t size):
    cdef cydriver.CUdeviceptr address = 0
    cdef cydriver.CUresult status
    with nogil:
        status = cydriver.cuMemAlloc(&address, size)
    return <int>status, address


def allocate_with_runtime(size_t size):
    cdef void* address = NULL
    cdef rt.cudaError_t status
    with nogil:
        status = rt.cudaMalloc(&address, size)
    return <int>status, <uintptr_t>address


def enumerators():
    cdef cydriver.cudaError_enum by_tag = cydriver.cudaError_enum.CUDA_ERROR_NOT_READY
    cdef rt.cudaError runtime_by_tag = rt.cudaError.cudaErrorNotReady
    cdef rt.cudaMemcpyKind kind = rt.cudaMemcpyKind.cudaMemcpyDeviceToHost
    return {
        "bare": <int>cydriver.CUDA_ERROR_OUT_OF_MEMORY,
        "by typedef": <int>cydriver.CUresult.CUDA_ERROR_NOT_FOUND,
        "by tag": (<int>by_tag, <int>runtime_by_tag),
        "runtime": (<int>rt.cudaError_t.cudaErrorInvalidValue, <int>kind),
        "nvrtc": <int>cynvrtc.nvrtcResult.NVRTC_ERROR_COMPILATION,
        "nvjitlink": <int>cynvjitlink.nvJitLinkInputType.NVJITLINK_INPUT_LTOIR,
        "nvvm": <int>cynvvm.nvvmResult.NVVM_ERROR_COMPILATION,
    }


def macros():
    cdef char sized[cydriver.CU_IPC_HANDLE_SIZE]
    return {
        "versions": (cydriver.CUDA_VERSION, rt.CUDART_VERSION),
        "array length": sizeof(sized),
        "negative": <int>cydriver.CU_DEVICE_CPU,
        "flag": rt.cudaStreamNonBlocking,
        "streams": (
            <uintptr_t><cydriver.CUstream>cydriver.CU_STREAM_LEGACY,
            <uintptr_t><rt.cudaStream_t>rt.cudaStreamPerThread,
        ),
    }


def set_access(int device):
    """Mixes the tags of structs with their typedefs."""
    cdef cydriver.CUmemLocation_st location
    cdef cydriver.CUmemAccessDesc_st access
    cdef cydriver.CUmemAccessDesc* by_typedef = &access
    location.type = cydriver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE
    location.id = device
    access.location = location
    access.flags = cydriver.CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE
    return <int>cydriver.cuMemSetAccess(0x1000, 64, by_typedef, 1)


def create_surface(size_t size):
    """Sets a field in a union and a struct whose types have no names."""
    cdef cydriver.CUDA_RESOURCE_DESC resource
    cdef cydriver.CUsurfObject surface = 0
    memset(&resource, 0, sizeof(resource))
    resource.res.linear.sizeInBytes = size
    return <int>cydriver.cuSurfObjectCreate(&surface, &resource)


def set_memset_node(unsigned int value):
    """Sets a field in a union that is no named member."""
    cdef cydriver.CUgraphNodeParams node
    memset(&node, 0, sizeof(node))
    node.memset.value = value
    return <int>cydriver.cuGraphNodeSetParams(NULL, &node)


def synchronize(uintptr_t address):
    """The driver's stream is the runtime's, with a cast."""
    cdef rt.cudaStream_t stream = <rt.cudaStream_t>address
    return <int>cydriver.cuStreamSynchronize(<cydriver.CUstream>stream)


cdef void count(void* counter) noexcept nogil:
    (<int*>counter)[0] += 1


def launch_host_function():
    cdef int counter = 0
    with nogil:
        cydriver.cuLaunchHostFunc(NULL, count, &counter)
    return counter


def tensor_maps():
    """Calls the four functions on one map, and returns its first word."""
    cdef cydriver.CUtensorMap map
    cdef cydriver.cuuint64_t[3] sizes = [64, 32, 8]
    cdef cydriver.cuuint64_t[2] strides = [256, 8192]
    cdef cydriver.cuuint32_t[3] box = [16, 4, 2]
    cdef cydriver.cuuint32_t[3] steps = [1, 2, 1]
    cdef int lower = -1, upper = 2
    with nogil:
        cydriver.cuTensorMapEncodeTiled(
            &map, cydriver.CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 3, <void*>0x1000, sizes, strides,
            box, steps, cydriver.CU_TENSOR_MAP_INTERLEAVE_NONE, cydriver.CU_TENSOR_MAP_SWIZZLE_64B,
            cydriver.CU_TENSOR_MAP_L2_PROMOTION_NONE, cydriver.CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)
        cydriver.cuTensorMapEncodeIm2col(
            &map, cydriver.CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 3, <void*>0x1000, sizes, strides,
            &lower, &upper, 16, 32, steps,
            cydriver.CU_TENSOR_MAP_INTERLEAVE_NONE, cydriver.CU_TENSOR_MAP_SWIZZLE_64B,
            cydriver.CU_TENSOR_MAP_L2_PROMOTION_NONE, cydriver.CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)
        cydriver.cuTensorMapEncodeIm2colWide(
            &map, cydriver.CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 3, <void*>0x1000, sizes, strides,
            lower, upper, 16, 32, steps, cydriver.CU_TENSOR_MAP_INTERLEAVE_NONE,
            cydriver.CU_TENSOR_MAP_IM2COL_WIDE_MODE_W128, cydriver.CU_TENSOR_MAP_SWIZZLE_64B,
            cydriver.CU_TENSOR_MAP_L2_PROMOTION_NONE, cydriver.CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)
        cydriver.cuTensorMapReplaceAddress(&map, <void*>0x2000)
    return map.opaque[0]


def compile_to_ptx(const char* source):
    cdef cynvrtc.nvrtcProgram program
    cdef size_t size = 0
    with nogil:
        cynvrtc.nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL)
        cynvrtc.nvrtcCompileProgram(program, 0, NULL)
        cynvrtc.nvrtcGetPTXSize(program, &size)
    ptx = bytearray(size)
    cynvrtc.nvrtcGetPTX(program, ptx)
    cynvrtc.nvrtcDestroyProgram(&program)
    return bytes(ptx)


def versions():
    cdef unsigned int link_major = 0, link_minor = 0
    cdef int major = 0, minor = 0
    with nogil:
        cynvjitlink.nvJitLinkVersion(&link_major, &link_minor)
        cynvvm.nvvmVersion(&major, &minor)
    return (link_major, link_minor), (major, minor)


def error_name(int status):
    return rt.cudaGetErrorName(<rt.cudaError_t>status)


ctypedef int (*StatusFunction)(void*, void*) noexcept nogil
ctypedef const char* (*TextFunction)(int) noexcept nogil


cdef object with_pending_error(long result):
    cdef void* kind = <void*>PyErr_Occurred()
    PyErr_Clear()
    return result, (<object>kind).__name__ if kind != NULL else None


def failures():
    """What C code sees, through raw pointers, of functions that cannot be loaded."""
    cdef StatusFunction[5] functions = [
        <StatusFunction><void*>cydriver.cuMemGetInfo,
        <StatusFunction><void*>rt.cudaMemGetInfo,
        <StatusFunction><void*>cynvrtc.nvrtcVersion,
        <StatusFunction><void*>cynvjitlink.nvJitLinkVersion,
        <StatusFunction><void*>cynvvm.nvvmVersion,
    ]
    cdef TextFunction text = <TextFunction><void*>cynvrtc.nvrtcGetErrorString
    cdef long result
    cdef int index
    seen = []
    for index in range(6):
        with nogil:
            result = functions[index](NULL, NULL) if index < 5 else <long>text(0)
        seen.append(with_pending_error(result))
    return seen
