"""How tensors are taken over, kept alive, replaced and released."""

import ctypes
import gc
import sys
import weakref

import numpy as np
import pytest
from cuda.bindings import driver, tma

from tma import producers
from tma.producers import DLPACK_PRODUCERS, ArrayInterface, Exchanged, Unversioned, Versioned


def address_in(tensor_map):
    return ctypes.c_uint64.from_address(tensor_map.getPtr()).value


def assert_released_once(tensor):
    assert len(tensor.exported) == 1
    assert tensor.released == tensor.exported
    assert all(producers.capsule_name(each).startswith(b"used_") for each in tensor.capsules)


@pytest.mark.parametrize("producer", DLPACK_PRODUCERS)
def test_export_is_released_with_the_map(device, producer):
    tensor = producer((8, 8))
    tensor_map = tma.tiled(tensor, (8, 8))
    assert tensor.released == []
    del tensor_map
    assert_released_once(tensor)


class BadIndex:
    def __index__(self):
        raise ValueError("raised by Python code")


@pytest.mark.parametrize("producer", DLPACK_PRODUCERS)
@pytest.mark.parametrize(
    ("details", "box"),
    [
        ({}, (8, 8)),
        ({}, (8,)),
        ({}, (8, BadIndex())),
        ({"shape": (1,) * 6}, (8, 8)),
        ({"strides": (1, 8)}, (8, 8)),
        ({"dtype": "complex64"}, (8, 8)),
        ({"device": producers.CPU}, (8, 8)),
    ],
)
def test_export_is_released_on_failure(device, producer, details, box):
    device.status, device.memory_type = 1, None
    tensor = producer(**{"shape": (8, 8), **details})
    references = sys.getrefcount(tensor)
    with pytest.raises(ValueError):
        tma.tiled(tensor, box)
    assert_released_once(tensor)
    assert sys.getrefcount(tensor) == references


@pytest.mark.parametrize("producer", [Versioned, Exchanged])
@pytest.mark.parametrize(
    ("details", "message"), [({"major": 2}, "DLPack version 2"), ({"flags": 2}, "exported a copy")]
)
def test_unusable_export_is_released(device, producer, details, message):
    tensor = producer((8,), **details)
    with pytest.raises(ValueError, match=message):
        tma.tiled(tensor, (8,))
    assert_released_once(tensor)


def test_used_capsule_is_left_alone(device):
    tensor = Versioned((8,))
    tma.tiled(tensor, (8,))
    tensor.__dlpack__ = lambda **_: tensor.capsules[0]
    with pytest.raises(TypeError, match="an unused DLPack capsule"):
        tma.tiled(tensor, (8,))
    assert_released_once(tensor)


@pytest.mark.parametrize(
    ("producer", "kind", "requests"),
    [
        (Versioned, producers.CUDA, [{"stream": -1, "max_version": (1, 1), "copy": False}]),
        (Unversioned, producers.CUDA_MANAGED, [{"stream": -1}]),
        (Exchanged, producers.CUDA, []),
    ],
)
def test_asks_for_no_copy_and_no_synchronisation(device, fake_driver, producer, kind, requests):
    tensor = producer((8,), device=kind)
    tma.tiled(tensor, (8,))
    assert tensor.requests == requests
    assert [call.name for call in fake_driver.calls] == ["cuTensorMapEncodeTiled"]


def test_producer_that_insists_on_a_stream_gets_an_idle_one(device, fake_driver):
    class LikeJax(Versioned):
        def __dlpack__(self, **request):
            if request["stream"] == -1 or self.is_deleted:
                raise RuntimeError(f"cannot export on stream {request['stream']}")
            assert len(fake_driver.calls_to("cuStreamDestroy")) == 0
            return super().__dlpack__(**request)

    fake_driver.on("cuStreamCreate", phStream=77)
    tensor = LikeJax((8,), is_deleted=False)
    tma.tiled(tensor, (8,))
    assert [request["stream"] for request in tensor.requests] == [77]
    with pytest.raises(RuntimeError, match="cannot export on stream 77"):
        tma.tiled(LikeJax((8,), is_deleted=True), (8,))
    assert [call["Flags"] for call in fake_driver.calls_to("cuStreamCreate")] == [1, 1]
    assert [call["hStream"] for call in fake_driver.calls_to("cuStreamDestroy")] == [77, 77]


def test_host_memory_must_be_pinned(device):
    array = np.zeros((8, 8), "float32")
    tensors = [array, ArrayInterface((8, 8)), Exchanged((8, 8), device=producers.CUDA_HOST)]
    for tensor, address in zip(tensors, [array.ctypes.data, 0x10000, 0x10000], strict=True):
        device.memory_type = driver.CUmemorytype.CU_MEMORYTYPE_HOST
        assert address_in(tma.tiled(tensor, (8, 8))) == address + 0x100
        device.memory_type = None
        with pytest.raises(ValueError, match="pageable host memory"):
            tma.tiled(tensor, (8, 8))


@pytest.mark.parametrize("producer", [*DLPACK_PRODUCERS, ArrayInterface])
def test_map_keeps_its_tensor_and_then_only_the_replacement(device, producer):
    tensors = [producer((8, 1, 8), (8, 3, 1)), producer((8, 1, 8), address=0x20000)]
    first, second = map(weakref.ref, tensors)
    tensor_map = tma.tiled(tensors.pop(0), (8, 1, 8))
    assert first() is not None
    tma.replace_address(tensor_map, tensors.pop())
    assert (first(), address_in(tensor_map)) == (None, 0x20000)
    assert ctypes.string_at(tensor_map.getPtr() + 8, 120) == bytes(range(120))
    second().own_map = tensor_map  # The collector must see through this cycle.
    del tensor_map
    gc.collect()
    assert second() is None


@pytest.mark.parametrize(
    ("details", "status", "message"),
    [
        ({"shape": (8, 4)}, 0, "the tensor has the shape (8, 4), but the map was made for (8, 8)"),
        ({"shape": (8,)}, 0, "the tensor has the shape (8,), but the map was made for (8, 8)"),
        ({"strides": (16, 1)}, 0, "axis 0 has a stride of 64 bytes, but the map was made for 32"),
        ({"dtype": "int32"}, 0, "the tensor holds int32, but the map was made for float32"),
        ({"address": 0x20004}, 1, "address must be a multiple of 16, and is 4 bytes past one"),
    ],
)
def test_refused_replacement_changes_nothing(device, details, status, message):
    original, other = Versioned((8, 8)), Versioned(**{"shape": (8, 8), **details})
    tensor_map = tma.tiled(original, (8, 8))
    device.status = status
    with pytest.raises(ValueError) as refusal:
        tma.replace_address(tensor_map, other)
    assert message in str(refusal.value)
    assert (address_in(tensor_map), original.released) == (0x10000, [])
    assert_released_once(other)


def test_replacement_needs_a_map_of_known_layout(device):
    with pytest.raises(ValueError, match="this module did not make the map"):
        tma.replace_address(driver.CUtensorMap(), Versioned((8,)))
    with pytest.raises(TypeError, match=r"expected a driver\.CUtensorMap"):
        tma.replace_address(driver.CUstream(), Versioned((8,)))
