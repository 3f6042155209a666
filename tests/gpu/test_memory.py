"""Memory on a real GPU: pools, virtual memory, batches, and sharing with another process."""

import os
from array import array

import pytest
from cuda.bindings import driver, runtime

from gpu.device import (
    COUNT,
    SIZE,
    arguments,
    attribute,
    check,
    first_device,
    in_a_process,
    kernel,
    launch,
    read,
)

pytestmark = pytest.mark.gpu
PINNED = driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
DESCRIPTOR = driver.CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR
READ_WRITE = driver.CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE


def test_a_pool_serves_a_stream(stream):
    properties = driver.CUmemPoolProps(allocType=PINNED, location=first_device())
    pool = check(driver.cuMemPoolCreate(properties))
    values = check(driver.cuMemAllocFromPoolAsync(SIZE, pool, stream))
    check(driver.cuMemsetD32Async(values, 3, COUNT, stream))
    launch(kernel("add"), arguments(values, 4), stream)
    assert read(values) == [7] * COUNT

    owner = driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE
    assert check(driver.cuPointerGetAttribute(owner, values)) == pool
    assert check(driver.cuMemPoolGetAccess(pool, first_device())) is READ_WRITE
    check(driver.cuMemFreeAsync(values, stream))
    check(driver.cuStreamSynchronize(stream))
    check(driver.cuMemPoolDestroy(pool))


def test_two_mappings_of_one_allocation_share_its_memory(context):
    properties = driver.CUmemAllocationProp(
        type=PINNED, location=first_device(), requestedHandleTypes=DESCRIPTOR
    )
    minimum = driver.CUmemAllocationGranularity_flags.CU_MEM_ALLOC_GRANULARITY_MINIMUM
    size = check(driver.cuMemGetAllocationGranularity(properties, minimum))
    original = check(driver.cuMemCreate(size, properties, 0))
    descriptor = check(driver.cuMemExportToShareableHandle(original, DESCRIPTOR, 0))
    imported = check(driver.cuMemImportFromShareableHandle(descriptor, DESCRIPTOR))
    os.close(descriptor)

    start = check(driver.cuMemAddressReserve(2 * size, 0, 0, 0))
    check(driver.cuMemMap(start, size, 0, original, 0))
    check(driver.cuMemMap(int(start) + size, size, 0, imported, 0))
    access = driver.CUmemAccessDesc(location=first_device(), flags=READ_WRITE)
    check(driver.cuMemSetAccess(start, 2 * size, [access], 1))
    assert check(driver.cuMemGetAccess(first_device(), start)) == READ_WRITE

    check(driver.cuMemsetD32(start, 11, COUNT))
    assert read(int(start) + size) == [11] * COUNT
    check(driver.cuMemUnmap(start, 2 * size))
    check(driver.cuMemRelease(original))
    check(driver.cuMemRelease(imported))
    check(driver.cuMemAddressFree(start, 2 * size))


def test_a_batch_of_copies(stream, values):
    check(driver.cuMemcpyHtoD(values, array("i", range(COUNT)), SIZE))
    check(driver.cuCtxSynchronize())
    target, half = check(driver.cuMemAlloc(SIZE)), SIZE // 2
    order = driver.CUmemcpySrcAccessOrder.CU_MEMCPY_SRC_ACCESS_ORDER_STREAM
    attributes = [driver.CUmemcpyAttributes(srcAccessOrder=order)]
    targets, sources = [target, int(target) + half], [int(values) + half, values]
    check(driver.cuMemcpyBatchAsync(targets, sources, [half, half], 2, attributes, [0], 1, stream))
    assert read(target) == [*range(COUNT // 2, COUNT), *range(COUNT // 2)]
    check(driver.cuMemFree(target))


PEER = """
    import sys
    from cuda.bindings import driver
    from gpu.device import *

    make_current()
    memory, event = (bytes.fromhex(argument) for argument in sys.argv[1:])
    flags = driver.CUipcMem_flags.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS
    values = check(driver.cuIpcOpenMemHandle(driver.CUipcMemHandle(reserved=memory), flags))
    ready = check(driver.cuIpcOpenEventHandle(driver.CUipcEventHandle(reserved=event)))
    check(driver.cuStreamWaitEvent(None, ready, 0))
    launch(kernel("multiply"), arguments(values, 7))
    print(read(values)[0])
    check(driver.cuIpcCloseMemHandle(values))
"""


@pytest.mark.parametrize(
    ("export_memory", "export_event"),
    [
        (driver.cuIpcGetMemHandle, driver.cuIpcGetEventHandle),
        (runtime.cudaIpcGetMemHandle, runtime.cudaIpcGetEventHandle),
    ],
    ids=["driver", "runtime"],
)
def test_another_process_shares_memory_and_an_event(stream, values, export_memory, export_event):
    if not attribute("IPC_EVENT_SUPPORTED"):
        pytest.skip("this GPU shares no events between processes")
    flags = driver.CUevent_flags
    ready = check(driver.cuEventCreate(flags.CU_EVENT_INTERPROCESS | flags.CU_EVENT_DISABLE_TIMING))
    launch(kernel("add"), arguments(values, 6), stream)
    check(driver.cuEventRecord(ready, stream))

    handles = check(export_memory(values)), check(export_event(ready))
    assert in_a_process(PEER, *(each.reserved.hex() for each in handles)) == "42\n"
    assert read(values) == [42] * COUNT
    check(driver.cuEventDestroy(ready))
