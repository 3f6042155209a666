"""Every attribute whose value is typed by its name, against what a real driver writes."""

import ctypes

import pytest
from cuda.bindings import driver, runtime

from gpu.device import SIZE, attribute, check, first_device, in_a_process

pytestmark = pytest.mark.gpu
Pointer = driver.CUpointer_attribute
PAGES = 2 << 20


def written_by_c(member, address):
    """The status and the bytes of cuPointerGetAttribute, without the bindings."""
    raw = ctypes.create_string_buffer(32)
    call = ctypes.CDLL("libcuda.so.1").cuPointerGetAttribute
    return call(raw, int(member), ctypes.c_uint64(int(address))), raw.raw


@pytest.fixture(params=["device", "host", "managed", "pool"])
def memory(request, stream):
    allocate, free = {
        "device": (driver.cuMemAlloc, driver.cuMemFree),
        "host": (driver.cuMemAllocHost, driver.cuMemFreeHost),
        "managed": (lambda size: driver.cuMemAllocManaged(size, 1), driver.cuMemFree),
        "pool": (lambda size: driver.cuMemAllocAsync(size, stream), driver.cuMemFree),
    }[request.param]
    address = check(allocate(SIZE))
    check(driver.cuStreamSynchronize(stream))
    yield address
    check(free(address))


def test_every_pointer_attribute_is_what_c_reads(memory):
    answered = {}
    for member in Pointer:
        status, value = driver.cuPointerGetAttribute(member, memory)
        expected_status, raw = written_by_c(member, memory)
        assert status == expected_status, member.name
        if status:
            assert value is None
        elif member is Pointer.CU_POINTER_ATTRIBUTE_P2P_TOKENS:
            assert value.p2pToken == int.from_bytes(raw[:8], "little")
        else:
            assert int(value) == int.from_bytes(raw, "little"), member.name
            answered[member] = value
    assert len(answered) > len(Pointer) // 2
    together = check(driver.cuPointerGetAttributes(len(answered), list(answered), memory))
    assert dict(zip(answered, together, strict=True)) == answered


def test_pointer_attributes_have_their_types(context, values):
    def get(name):
        member = Pointer[f"CU_POINTER_ATTRIBUTE_{name}"]
        return check(driver.cuPointerGetAttribute(member, int(values) + 4))

    assert (get("CONTEXT"), get("RANGE_START_ADDR"), get("RANGE_SIZE")) == (context, values, SIZE)
    assert get("IS_MANAGED") is False
    for setting in (True, False):
        check(
            driver.cuPointerSetAttribute(setting, Pointer.CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, values)
        )
        assert get("SYNC_MEMOPS") is setting
    described = check(runtime.cudaPointerGetAttributes(values))
    assert described.type is runtime.cudaMemoryType.cudaMemoryTypeDevice
    assert described.devicePointer == int(values)


@pytest.mark.parametrize(
    ("members", "get_one", "get_many"),
    [
        (
            driver.CUmem_range_attribute,
            driver.cuMemRangeGetAttribute,
            driver.cuMemRangeGetAttributes,
        ),
        (
            runtime.cudaMemRangeAttribute,
            runtime.cudaMemRangeGetAttribute,
            runtime.cudaMemRangeGetAttributes,
        ),
    ],
    ids=["driver", "runtime"],
)
def test_every_range_attribute(stream, members, get_one, get_many):
    if not attribute("CONCURRENT_MANAGED_ACCESS"):
        pytest.skip("this GPU takes no advice on managed memory")
    managed = check(driver.cuMemAllocManaged(PAGES, driver.CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL))
    host = driver.CUmemLocation(type=driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_HOST)
    advice = driver.CUmem_advise
    check(driver.cuMemAdvise(managed, PAGES, advice.CU_MEM_ADVISE_SET_READ_MOSTLY, host))
    check(driver.cuMemAdvise(managed, PAGES, advice.CU_MEM_ADVISE_SET_PREFERRED_LOCATION, host))
    check(driver.cuMemAdvise(managed, PAGES, advice.CU_MEM_ADVISE_SET_ACCESSED_BY, first_device()))
    check(driver.cuMemPrefetchAsync(managed, PAGES, first_device(), 0, stream))
    check(driver.cuStreamSynchronize(stream))

    sizes = [8 if "accessed" in member.name.lower() else 4 for member in members]
    singly = [check(get_one(*pair, managed, PAGES)) for pair in zip(sizes, members, strict=True)]
    assert check(get_many(sizes, list(members), len(sizes), managed, PAGES)) == singly
    del singly[5]  # The id of a location on the host means nothing.
    accessors = [0, driver.CU_DEVICE_INVALID]
    assert singly == [1, driver.CU_DEVICE_CPU, accessors, 0, host.type, first_device().type, 0]
    check(driver.cuMemFree(managed))


@pytest.mark.parametrize(
    ("members", "get", "put"),
    [
        (driver.CUmemPool_attribute, driver.cuMemPoolGetAttribute, driver.cuMemPoolSetAttribute),
        (runtime.cudaMemPoolAttr, runtime.cudaMemPoolGetAttribute, runtime.cudaMemPoolSetAttribute),
    ],
    ids=["driver", "runtime"],
)
def test_every_pool_attribute(stream, members, get, put):
    pinned = driver.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
    properties = driver.CUmemPoolProps(allocType=pinned, location=first_device())
    pool = check(driver.cuMemPoolCreate(properties))
    *switches, threshold, reserved, most_reserved, used, most_used = list(members)[:8]
    for switch in switches:
        for setting in (0, 1):
            check(put(pool, switch, setting))
            assert check(get(pool, switch)) == setting
    for setting in (2**40 + 1, driver.cuuint64_t(2**64 - 1)):
        check(put(pool, threshold, setting))
        assert int(check(get(pool, threshold))) == int(setting)

    check(driver.cuMemFreeAsync(check(driver.cuMemAllocFromPoolAsync(PAGES, pool, stream)), stream))
    check(driver.cuStreamSynchronize(stream))
    assert [int(check(get(pool, each))) for each in (used, most_used)] == [0, PAGES]
    assert int(check(get(pool, most_reserved))) == int(check(get(pool, reserved))) >= PAGES
    check(driver.cuMemPoolDestroy(pool))


COREDUMP = """
    import sys
    from cuda.bindings import driver
    from gpu.device import check, make_current

    scope, name, setting = sys.argv[1], sys.argv[2], eval(sys.argv[3])
    check(driver.cuInit(0)) if scope else make_current()
    member = driver.CUcoredumpSettings["CU_COREDUMP_" + name]
    (status,) = getattr(driver, "cuCoredumpSetAttribute" + scope)(member, setting)
    print(status.name, repr(check(getattr(driver, "cuCoredumpGetAttribute" + scope)(member))))
"""


@pytest.mark.parametrize(
    ("scope", "name", "setting"),
    [
        ("Global", "ENABLE_ON_EXCEPTION", True),
        ("Global", "TRIGGER_HOST", False),
        ("Global", "LIGHTWEIGHT", True),
        ("Global", "ENABLE_USER_TRIGGER", False),
        ("Global", "FILE", b"test.core"),
        ("Global", "PIPE", b"test.pipe"),
        ("Global", "GENERATION_FLAGS", 6),
        ("", "FILE", b"context.core"),
        ("", "GENERATION_FLAGS", 6),
    ],
)
def test_a_coredump_setting_reads_back(context, scope, name, setting):
    # In a process of its own, because the global settings freeze with the first context.
    output = in_a_process(COREDUMP, scope, name, repr(setting))
    assert output == f"CUDA_SUCCESS {setting!r}\n"
