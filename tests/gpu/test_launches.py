"""Ways to launch on a real GPU: kinds of argument, the runtime, green contexts, default streams."""

import ctypes
import struct

import pytest
from cuda.bindings import driver, runtime

from gpu import device
from gpu.device import (
    COUNT,
    KERNELS,
    arguments,
    check,
    compile_ptx,
    in_a_process,
    kernel,
    launch,
    read,
)

pytestmark = pytest.mark.gpu
MIXED = """
struct Pair { short a; double b; };
extern "C" __global__ void mixed(int* out, signed char c, double d, bool b, long long l, float f,
                                 Pair pair, int member) {
    out[0] = c, out[1] = d * 4, out[2] = b, out[3] = l >> 32, out[4] = f * 2;
    out[5] = pair.a, out[6] = pair.b, out[7] = member;
}
"""


class Pair(ctypes.Structure):
    _fields_ = (("a", ctypes.c_short), ("b", ctypes.c_double))


def test_each_kind_of_argument_arrives(values):
    given = [
        (values, None),
        (-3, ctypes.c_byte),
        (1.25, ctypes.c_double),
        (True, ctypes.c_bool),
        (7 << 32, ctypes.c_longlong),
        (4.5, ctypes.c_float),
        (Pair(-11, 13.0), None),
        (driver.CUresult.CUDA_ERROR_NO_DEVICE, None),
    ]
    launch(kernel("mixed", MIXED), tuple(zip(*given, strict=True)), threads=1)
    assert read(values)[:8] == [-3, 5, 1, 7, 9, -11, 13, 100]


def test_arguments_as_an_array_of_addresses_or_in_extra(values):
    packed = ctypes.create_string_buffer(struct.pack("Pi", int(values), 2), 12)
    start, size = ctypes.addressof(packed), ctypes.c_size_t(12)
    addresses = (ctypes.c_void_p * 2)(start, start + 8)
    launch(kernel("add"), addresses)
    launch(kernel("add"), ctypes.addressof(addresses))
    extra = (ctypes.c_void_p * 5)(
        driver.CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT,
        start,
        driver.CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT,
        ctypes.addressof(size),
        driver.CU_LAUNCH_PARAM_END_AS_INT,
    )
    check(driver.cuLaunchKernel(kernel("add"), 1, 1, 1, COUNT, 1, 1, 0, None, None, extra))
    assert read(values) == [6] * COUNT


def test_the_runtime_launches_a_library_s_kernel(stream, values):
    library = check(runtime.cudaLibraryLoadData(compile_ptx(KERNELS), [], [], 0, [], [], 0))
    add = check(runtime.cudaLibraryGetKernel(library, "add"))
    grid, block = runtime.dim3(x=1, y=1, z=1), runtime.dim3(x=COUNT, y=1, z=1)
    check(runtime.cudaLaunchKernel(add, grid, block, arguments(values, 1), 0, stream))
    check(runtime.cudaLaunchCooperativeKernel(add, grid, block, arguments(values, 10), 0, stream))

    option = runtime.cudaLaunchAttribute(
        id=runtime.cudaLaunchAttributeID.cudaLaunchAttributePriority
    )
    option.val.priority = -1
    config = runtime.cudaLaunchConfig_t(
        gridDim=grid, blockDim=block, stream=stream, attrs=[option], numAttrs=1
    )
    check(runtime.cudaLaunchKernelExC(config, add, arguments(values, 100)))
    assert read(values) == [111] * COUNT
    check(runtime.cudaLibraryUnload(library))


def test_a_green_context_runs_on_its_share_of_the_gpu(values):
    kind = driver.CUdevResourceType.CU_DEV_RESOURCE_TYPE_SM
    whole = check(driver.cuDeviceGetDevResource(0, kind))
    assert whole.sm.smCount == device.attribute("MULTIPROCESSOR_COUNT")
    (share,), count, rest = check(driver.cuDevSmResourceSplitByCount(1, whole, 0, 8))
    assert (count, share.sm.smCount + rest.sm.smCount) == (1, whole.sm.smCount)

    description = check(driver.cuDevResourceGenerateDesc([share], 1))
    flags = driver.CUgreenCtxCreate_flags.CU_GREEN_CTX_DEFAULT_STREAM
    green = check(driver.cuGreenCtxCreate(description, 0, flags))
    assert check(driver.cuGreenCtxGetDevResource(green, kind)).sm.smCount == share.sm.smCount
    stream = check(driver.cuGreenCtxStreamCreate(green, 1, 0))
    assert check(driver.cuStreamGetGreenCtx(stream)) == green

    library = check(driver.cuLibraryLoadData(compile_ptx(KERNELS), [], [], 0, [], [], 0))
    launch(check(driver.cuLibraryGetKernel(library, "add")), arguments(values, 5), stream)
    check(driver.cuStreamSynchronize(stream))
    assert read(values) == [5] * COUNT
    check(driver.cuStreamDestroy(stream))
    check(driver.cuGreenCtxDestroy(green))


STREAM_IDS = """
    import threading
    from cuda.bindings import driver, runtime
    from gpu.device import *

    def work():
        make_current()
        launch(kernel("add"), arguments(values, 1))
        check(runtime.cudaStreamSynchronize(0))
        ids.update([check(driver.cuStreamGetId(0)), check(runtime.cudaStreamGetId(0))])

    make_current()
    values, ids = zeros(), set()
    for _ in range(3):
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
    print(len(ids), read(values)[0])
"""


@pytest.mark.parametrize(("setting", "streams"), [(None, 1), ("0", 1), ("1", 3)])
def test_stream_zero_is_shared_or_per_thread(context, setting, streams):
    output = in_a_process(STREAM_IDS, CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM=setting)
    assert output == f"{streams} 3\n"
