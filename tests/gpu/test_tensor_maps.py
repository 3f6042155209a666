"""The raw tensor-map calls give the bytes that the same calls give from C."""

import ctypes

import pytest
from cuda.bindings import driver

from gpu.device import architecture, check

pytestmark = pytest.mark.gpu
FLOAT16 = driver.CUtensorMapDataType.CU_TENSOR_MAP_DATA_TYPE_FLOAT16
SWIZZLE = driver.CUtensorMapSwizzle.CU_TENSOR_MAP_SWIZZLE_128B
SHAPE, STRIDES, STEPS = [64, 8, 8, 2], [128, 1024, 8192], [1, 1, 1, 1]
IM2COL = [-1, -2], [-1, 0], 64, 16, STEPS, 0, SWIZZLE, 0, 0


@pytest.fixture
def tensor(context):
    if architecture() < 90:
        pytest.skip("tensor maps need compute capability 9.0")
    memory = check(driver.cuMemAlloc(1 << 16))
    yield int(memory)
    check(driver.cuMemFree(memory))


def contents(tensor_map):
    return ctypes.string_at(tensor_map.getPtr(), driver.sizeof(driver.CUtensorMap))


def from_c(name, address, *rest):
    """The status and the map, where `rest` holds ints and lists of 32-bit ints."""
    tensor_map = driver.CUtensorMap()
    status = ctypes.CDLL("libcuda.so.1")[name](
        ctypes.c_void_p(tensor_map.getPtr()),
        FLOAT16,
        len(SHAPE),
        ctypes.c_void_p(address),
        (ctypes.c_uint64 * 4)(*SHAPE),
        (ctypes.c_uint64 * 3)(*STRIDES),
        *((ctypes.c_int * len(x))(*x) if isinstance(x, list) else int(x) for x in rest),
    )
    return status, tensor_map


@pytest.mark.parametrize(
    ("name", "rest", "since"),
    [
        ("cuTensorMapEncodeTiled", ([64, 4, 2, 1], STEPS, 0, SWIZZLE, 0, 0), 90),
        ("cuTensorMapEncodeIm2col", IM2COL, 90),
        ("cuTensorMapEncodeIm2colWide", (-1, 0, 64, 16, STEPS, 0, 0, SWIZZLE, 0, 0), 100),
    ],
)
def test_an_encoder_agrees_with_c(tensor, name, rest, since):
    status, encoded = getattr(driver, name)(FLOAT16, 4, tensor, SHAPE, STRIDES, *rest)
    expected_status, expected = from_c(name, tensor, *rest)
    assert status == expected_status
    if status and architecture() < since:
        pytest.skip(f"needs sm_{since}; like C, it gave {status.name}")
    assert status == 0
    assert contents(encoded) == contents(expected)


def test_a_replaced_address_gives_the_map_of_that_address(tensor):
    def encode(address):
        return check(driver.cuTensorMapEncodeIm2col(FLOAT16, 4, address, SHAPE, STRIDES, *IM2COL))

    moved, expected = encode(tensor), encode(tensor + 4096)
    assert contents(moved) != contents(expected)
    check(driver.cuTensorMapReplaceAddress(moved, tensor + 4096))
    assert contents(moved) == contents(expected)
