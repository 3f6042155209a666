"""Every kind of allocation, and what is known of its addresses."""

import mmap

import numpy
import pytest
from cuda.bindings.checked import driver, runtime

from testing.scenarios import common
from testing.scenarios.common import DATA, GRANULE, SIZE, allow, host, mapped, physical, read

POOL = driver.CUmemPool_attribute
KINDS = {
    "cuMemAlloc": (lambda: driver.cuMemAlloc(SIZE), driver.cuMemFree, "Device"),
    "cudaMalloc": (lambda: runtime.cudaMalloc(SIZE), runtime.cudaFree, "Device"),
    "cuMemAllocPitch": (lambda: driver.cuMemAllocPitch(500, 8, 4)[0], runtime.cudaFree, "Device"),
    "cudaMallocPitch": (lambda: runtime.cudaMallocPitch(500, 8)[0], driver.cuMemFree, "Device"),
    "cuMemAllocManaged": (lambda: driver.cuMemAllocManaged(SIZE, 1), driver.cuMemFree, "Managed"),
    "cudaMallocManaged": (lambda: runtime.cudaMallocManaged(SIZE, 1), runtime.cudaFree, "Managed"),
    "cuMemAllocHost": (lambda: driver.cuMemAllocHost(SIZE), driver.cuMemFreeHost, "Host"),
    "cuMemHostAlloc": (lambda: driver.cuMemHostAlloc(SIZE, 3), runtime.cudaFreeHost, "Host"),
    "cudaMallocHost": (lambda: runtime.cudaMallocHost(SIZE), driver.cuMemFreeHost, "Host"),
    "cuMemAllocAsync": (lambda: driver.cuMemAllocAsync(SIZE, 0), driver.cuMemFree, "Device"),
    "cudaMallocAsync": (
        lambda: runtime.cudaMallocAsync(SIZE, 0),
        lambda address: runtime.cudaFreeAsync(address, 0),
        "Device",
    ),
    "cuMemAllocFromPoolAsync": (
        lambda: driver.cuMemAllocFromPoolAsync(SIZE, common.pool(), 0),
        lambda address: driver.cuMemFreeAsync(address, 0),
        "Device",
    ),
}


def of_pointer(name, address):
    return driver.cuPointerGetAttribute(
        driver.CUpointer_attribute[f"CU_POINTER_ATTRIBUTE_{name}"], address
    )


@pytest.mark.parametrize("name", KINDS)
def test_data_makes_the_round_trip(name):
    allocate, free, kind = KINDS[name]
    address, back = int(allocate()), bytearray(SIZE)
    runtime.cudaMemcpy(address, DATA, SIZE, runtime.cudaMemcpyKind.cudaMemcpyDefault)
    runtime.cudaMemcpy(back, address, SIZE, runtime.cudaMemcpyKind.cudaMemcpyDefault)
    assert (back, address % 256) == (DATA, 0)
    assert runtime.cudaPointerGetAttributes(address + 1).type.name == f"cudaMemoryType{kind}"
    free(address)


def test_pageable_memory_is_unregistered():
    found = runtime.cudaPointerGetAttributes(numpy.zeros(4).ctypes.data)
    assert (found.type.name, found.device) == ("cudaMemoryTypeUnregistered", -2)


def test_rows_are_padded():
    assert driver.cuMemAllocPitch(513, 2, 4)[1] == 1024


def test_the_range_of_an_address(memory):
    start, size = driver.cuMemGetAddressRange(memory + 100)
    assert (int(start), size) == (memory, SIZE)


def test_the_owners_of_an_address(context, memory):
    assert (of_pointer("CONTEXT", memory), of_pointer("DEVICE_ORDINAL", memory)) == (context, 0)
    assert (of_pointer("MEMORY_TYPE", memory), of_pointer("IS_MANAGED", memory)) == (2, False)


def test_each_allocation_has_its_own_id(memory):
    other = driver.cuMemAlloc(8)
    assert of_pointer("BUFFER_ID", memory + 8) == of_pointer("BUFFER_ID", memory)
    assert of_pointer("BUFFER_ID", other) != of_pointer("BUFFER_ID", memory)


def test_several_attributes_of_an_unknown_address_are_empty():
    kinds = driver.CUpointer_attribute
    wanted = [kinds.CU_POINTER_ATTRIBUTE_MEMORY_TYPE, kinds.CU_POINTER_ATTRIBUTE_IS_MANAGED]
    assert driver.cuPointerGetAttributes(wanted, numpy.zeros(4).ctypes.data) == [0, False]


def test_an_allocation_takes_free_memory():
    address = driver.cuMemAlloc(8 << 30)
    free, total = runtime.cudaMemGetInfo()
    assert total - free >= 8 << 30
    driver.cuMemsetD8(int(address) + (8 << 30) - 1, 9, 1)
    assert read(int(address) + (8 << 30) - 1, 1) == b"\x09"
    driver.cuMemFree(address)


def test_the_runtime_allocates_and_frees_nothing():
    assert runtime.cudaMalloc(0) == 0
    runtime.cudaFree(0)
    driver.cuMemFree(0)


def test_the_host_reads_managed_memory():
    address = driver.cuMemAllocManaged(SIZE, 1)
    driver.cuMemsetD8(address, 7, SIZE)
    driver.cuCtxSynchronize()
    assert host(address) == b"\7" * SIZE
    assert of_pointer("IS_MANAGED", address) is True


def test_managed_memory_is_attached_to_a_stream(stream):
    driver.cuStreamAttachMemAsync(stream, address := driver.cuMemAllocManaged(SIZE, 1), 0, 4)
    driver.cuMemsetD8Async(address, 8, SIZE, stream)
    driver.cuStreamSynchronize(stream)
    assert host(address) == b"\x08" * SIZE


def test_the_device_sees_pinned_memory_at_the_same_address():
    address = driver.cuMemHostAlloc(SIZE, 2)
    assert int(driver.cuMemHostGetDevicePointer(address, 0)) == address
    assert driver.cuMemHostGetFlags(address) == 2


def test_registered_memory_is_pinned_until_it_is_unregistered():
    address = numpy.frombuffer(pages := mmap.mmap(-1, SIZE), "u1").ctypes.data
    driver.cuMemHostRegister(pages, SIZE, 0)
    assert runtime.cudaPointerGetAttributes(address).type.name == "cudaMemoryTypeHost"
    driver.cuMemHostUnregister(pages)
    assert runtime.cudaPointerGetAttributes(address).type.name == "cudaMemoryTypeUnregistered"


def test_a_pool_counts_what_is_used(stream):
    pool = common.pool()
    first, _ = (driver.cuMemAllocFromPoolAsync(SIZE, pool, stream) for _ in range(2))
    driver.cuMemFreeAsync(first, stream)
    driver.cuStreamSynchronize(stream)
    assert int(driver.cuMemPoolGetAttribute(pool, POOL.CU_MEMPOOL_ATTR_USED_MEM_CURRENT)) == SIZE
    assert int(driver.cuMemPoolGetAttribute(pool, POOL.CU_MEMPOOL_ATTR_USED_MEM_HIGH)) == 2 * SIZE


def test_a_pool_keeps_its_threshold():
    pool, threshold = common.pool(), POOL.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
    assert int(driver.cuMemPoolGetAttribute(pool, threshold)) == 0
    driver.cuMemPoolSetAttribute(pool, threshold, 1 << 40)
    assert int(driver.cuMemPoolGetAttribute(pool, threshold)) == 1 << 40


def test_a_device_allocates_from_its_chosen_pool(stream):
    pool, default = common.pool(), driver.cuDeviceGetDefaultMemPool(0)
    driver.cuDeviceSetMemPool(0, pool)
    address = driver.cuMemAllocAsync(SIZE, stream)
    assert of_pointer("MEMPOOL_HANDLE", address) == pool
    driver.cuMemFreeAsync(address, stream)
    driver.cuMemPoolDestroy(pool)
    assert driver.cuDeviceGetMemPool(0) == default


def test_a_pool_s_device_reads_and_writes_it():
    assert driver.cuMemPoolGetAccess(common.pool(), common.location()) == 3


def test_a_pool_allocates_nothing(stream):
    assert int(driver.cuMemAllocAsync(0, stream)) == 0


def test_the_granularity():
    assert driver.cuMemGetAllocationGranularity(physical(), 0) == GRANULE


def test_a_copy_crosses_two_mappings():
    allow(address := mapped(2), 2 * GRANULE)
    driver.cuMemcpyHtoD(address + GRANULE - 100, DATA, SIZE)
    assert read(address + GRANULE - 100) == DATA


def test_two_mappings_share_their_memory():
    address, handle = common.reserve(2), driver.cuMemCreate(GRANULE, physical(), 0)
    for at in (address, address + GRANULE):
        driver.cuMemMap(at, GRANULE, 0, handle, 0)
    allow(address, 2 * GRANULE)
    driver.cuMemcpyHtoD(address, DATA, SIZE)
    assert read(address + GRANULE) == DATA


def test_memory_keeps_its_data_between_mappings():
    allow(first := mapped())
    driver.cuMemcpyHtoD(first, DATA, SIZE)
    driver.cuCtxSynchronize()
    handle = driver.cuMemRetainAllocationHandle(first)
    driver.cuMemUnmap(first, GRANULE)
    driver.cuMemAddressFree(first, GRANULE)
    driver.cuMemMap(second := common.reserve(), GRANULE, 0, handle, 0)
    allow(second)
    assert read(second) == DATA


def test_a_mapping_tells_its_access():
    address = mapped()
    assert driver.cuMemGetAccess(common.location(), address) == 0
    allow(address, flags=1)
    assert driver.cuMemGetAccess(common.location(), address) == 1


def test_a_range_is_aligned_as_asked():
    assert int(driver.cuMemAddressReserve(GRANULE, 1 << 30, 0, 0)) % (1 << 30) == 0
