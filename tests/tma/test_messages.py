"""Each refusal names its rule, the axis in the caller's order, the value and the limit."""

import random
import re

import pytest
from cuda.bindings import driver, tma

from tma import producers
from tma.options import HAS_BLACKWELL, NAN, member, options
from tma.producers import ArrayInterface, Versioned, item_size

blackwell = pytest.mark.skipif(not HAS_BLACKWELL, reason="the toolkit is older than 12.8")
P8, P4, P6 = "16U4_ALIGN8B", "16U4_ALIGN16B", "16U6_ALIGN16B"
CUBE, IMAGES = Versioned((8, 8, 64)), Versioned((2, 6, 7, 32))
BYTES = Versioned((8, 8, 192), dtype="uint8")


@pytest.fixture
def refusal(device):
    """The message of a call that the driver refuses."""
    device.status = driver.CUresult.CUDA_ERROR_INVALID_VALUE

    def message(function, *arguments, error=ValueError, **named):
        with pytest.raises(error) as raised:
            function(*arguments, **options(**named))
        assert str(raised.value).startswith(f"{function.__name__}(): ")
        return str(raised.value).partition(": ")[2]

    return message


def test_one_fault_on_a_random_axis(refusal):
    rng = random.Random(2)
    for _ in range(600):
        rank, dtype = rng.randint(2, 5), rng.choice(list(producers.TYPES))
        size = item_size(dtype)
        shape = [rng.randint(2, 99) for _ in range(rank)]
        strides = [16 * rng.randint(0, 99) for _ in range(rank - 1)] + [1]
        box, steps = [2] * (rank - 1) + [16], [1] * rank
        axis, outer = rng.randrange(rank), rng.randrange(rank - 1)
        match rng.choice(["size", "box", "step", "odd stride", "long stride", "negative stride"]):
            case "size":
                shape[axis] = rng.choice([0, 2**32 + 1])
                expected = (
                    f"axis {axis} has a size of {shape[axis]}, which must be from 1 to {2**32}"
                )
            case "box":
                box[axis] = rng.choice([-4, 0, 257, 2**32 + 16])
                expected = f"axis {axis} has a box of {box[axis]}, which must be from 1 to 256"
            case "step":
                steps[axis] = rng.choice([0, 9])
                expected = f"axis {axis} has an element stride of {steps[axis]}, which must be from"
            case "odd stride":
                expected = (
                    f"axis {outer} has a stride of {(strides[outer] + 1) * size} bytes, which must "
                    f"be a multiple of 16; pad rows to {strides[outer] + 16 // size} elements"
                )
                strides[outer] += 1
            case "long stride":
                strides[outer] = 2**40 // size
                expected = f"axis {outer} has a stride of {2**40} bytes, which must be below 2^40"
            case _:
                strides[outer] = -16
                expected = f"axis {outer} has a stride of {-16 * size} bytes, which must not be neg"
        tensor = Versioned(shape, strides, dtype)
        assert refusal(tma.tiled, tensor, box, element_strides=steps).startswith(expected)


def test_suggested_permutation_works(device, refusal):
    rng = random.Random(3)
    for _ in range(100):
        rank = rng.randint(2, 5)
        strides = [16 * rng.randint(1, 9) for _ in range(rank)]
        strides[axis := rng.randrange(rank - 1)] = 1
        message = refusal(tma.tiled, Versioned([4] * rank, strides), [4] * rank)
        assert message.startswith(f"the last axis must be the contiguous one, but axis {axis} is")
        order = [int(number) for number in re.findall(r"\d", message.partition(" by ")[2])]
        assert order == [other for other in range(rank) if other != axis] + [axis]
    assert device.encoded == []


# fmt: off
TILED = [
    (Versioned((9, 65)), (8, 8), {},
     "axis 0 has a stride of 260 bytes, which must be a multiple of 16; pad rows to 68 elements"),
    (Versioned((3, 3, 65)), (1, 1, 8), {}, "axis 1 has a stride of 260 bytes"),
    (Versioned((8, 8, 12)), (1, 1, 8), {"interleave": "32B"}, "multiple of 32; pad rows to 16"),
    (Versioned((8, 8), (2**62, 1)), (8, 8), {}, "axis 0 has a negative or huge stride"),
    (Versioned((8, 8), (64, 2)), (8, 8), {}, "axis 1 has a stride of 8 bytes and an element has 4"),
    (Versioned((8,), address=0x1008), (8,), {}, "multiple of 16, and is 8 bytes past one"),
    (Versioned((8,), address=0), (8,), {}, "its address is null"),
    (Versioned((0,), address=0), (8,), {}, "axis 0 has a size of 0"),
    (Versioned(()), (), {}, "the tensor has 0 axes, and must have 1 to 5"),
    (Versioned((2,) * 6), (2,) * 6, {}, "the tensor has 6 axes, and must have 1 to 5"),
    (Versioned((8, 8)), (8, 8), {"interleave": "16B"}, "must have 3 to 5 with interleave 16B"),
    (Versioned((8,), device=producers.ROCM), (8,), {}, "device type 10, which is not CUDA's"),
    (Versioned((8,), dtype="complex64"), (8,), {}, "for complex64; pass a dtype of 64 bits"),
    (CUBE, (8, 8), {}, "argument 'box': expected one int for each axis (3), got 2"),
    (CUBE, (1, 1, 8), {"element_strides": [1]}, "'element_strides': expected one int for each"),
    (CUBE, (1, 1, 6), {},
     "axis 2 has a box of 6 (24 bytes), which must be a multiple of 16 bytes; use 8"),
    (CUBE, (1, 1, 32), {"swizzle": "64B"},
     "axis 2 has a box of 32 (128 bytes), which must be at most 64 bytes with swizzle 64B; use 16"),
    (CUBE, (1, 229, 256), {}, "the box holds 234496 bytes, which must be at most 233472"),
    (CUBE, (1, 1, 8), {"interleave": "32B"}, "is NONE, which must be 32B for interleave 32B"),
    (CUBE, (1, 1, 8), {"dtype": "FLOAT16"}, "FLOAT16 has 16 bits, but the tensor's float32 has 32"),
    (CUBE, (1, 228, 256), {}, "though no known rule is broken"),
    (BYTES, (1, 1, 16), {"oob_fill": NAN}, "needs a floating-point dtype, and this one is UINT8"),
    (ArrayInterface((8,), dtype="bfloat16"), (8,), {}, "for void16; pass a dtype of 16 bits"),
    (ArrayInterface((8,), entries={"typestr": ">f4"}), (8,), {}, "'>f4' is big-endian"),
    (ArrayInterface((8,), entries={"typestr": "<f"}), (8,), {}, "gives no size of an element"),
    (ArrayInterface((8,), entries={"mask": CUBE}), (8,), {}, "cannot honour the tensor's mask"),
    (ArrayInterface((8,), entries={"data": None}), (8,), {}, "lacks 'data'"),
    (ArrayInterface((8,), entries={"strides": (4, 4)}), (8,), {}, "for each axis (1), got 2"),
]
PACKED = [
    (BYTES, (1, 1, 64), {"dtype": P4}, f"box of 64 (64 bytes), which must be 128 for dtype {P4}"),
    (BYTES, (1, 1, 16), {"dtype": P8}, "(8 bytes), which must be a multiple of 16 bytes; use 32"),
    (BYTES, (1, 1, 128), {"dtype": P6, "interleave": "16B"}, f"must be NONE for dtype {P6}"),
    (BYTES, (1, 1, 128), {"dtype": P6, "swizzle": "64B"}, f"or 128B_ATOM_64B for dtype {P6}"),
    (BYTES, (1, 1, 128), {"dtype": P4, "swizzle": "64B"}, f"or 128B_ATOM_32B for dtype {P4}"),
    (CUBE, (1, 1, 128), {"dtype": P6}, "axis 2 holds 2048 bits, which must be a multiple of 6"),
    (Versioned((8, 32), dtype="float4x2"), (1, 128), {"dtype": P4},
     "axis 1 holds 64 values, which must be a multiple of 128"),
    (Versioned((33,), dtype="float4"), (32,), {}, "33 values, which must be a multiple of 2"),
    (Versioned((2, 33), dtype="float4"), (1, 32), {}, "axis 0 has a stride of 132 bits"),
]
IM2COL = [
    (Versioned((8, 8)), ((), (), 8, 8), "the tensor has 2 axes, and must have 3 to 5"),
    (IMAGES, ((0,), (0, 0), 8, 8), "'lower_corner': expected one int for each spatial axis (2)"),
    (IMAGES, ((-129, 0), (0, 0), 8, 8),
     "axis 1 has a lower corner of -129, which must be from -128 to 127"),
    (CUBE, ((0,), (32768,), 8, 8), "upper corner of 32768, which must be from -32768 to 32767"),
    (Versioned((2, 2, 2, 2, 8)), ((0, 0, 0), (0, 0, 16), 8, 8),
     "axis 3 has an upper corner of 16, which must be from -16 to 15"),
    (IMAGES, ((0, 3), (0, -4), 8, 8),
     "axis 2 has a size of 7 and corners of 3 and -4, so size + upper - lower is 0, which must"),
    (Versioned((2, 2**32, 8)), ((0,), (0,), 8, 8), "which must be from 1 to 2147483647"),
    (IMAGES, ((0, 0), (0, 0), 260, 8), "channels_per_pixel is 260, which must be from 1 to 256"),
    (IMAGES, ((0, 0), (0, 0), 3, 8), "channels_per_pixel is 3 (12 bytes), which must be a"),
    (IMAGES, ((0, 0), (0, 0), 8, 1025), "pixels_per_column is 1025, which must be from 1 to 1024"),
    (IMAGES, ((0, 0), (0, 0), 256, 1024), "the box holds 1048576 bytes"),
]
# fmt: on


@pytest.mark.parametrize(
    ("tensor", "box", "named", "expected"),
    [*TILED, *(pytest.param(*case, marks=blackwell) for case in PACKED)],
)
def test_tiled(refusal, tensor, box, named, expected):
    assert expected in refusal(tma.tiled, tensor, box, **named)


@pytest.mark.parametrize(("tensor", "arguments", "expected"), IM2COL)
def test_im2col(refusal, tensor, arguments, expected):
    assert expected in refusal(tma.im2col, tensor, *arguments)


def test_spatial_axes_come_last_when_interleaved(refusal):
    message = refusal(tma.im2col, IMAGES, (0, 0), (0, -32), 8, 8, interleave="16B")
    assert message.startswith("axis 3 has a size of 32 and corners of 0 and -32")


@blackwell
def test_wide_im2col(refusal):
    assert refusal(tma.im2col_wide, IMAGES, 0, 0, 8, 2000, swizzle="32B", mode="W128") == (
        "swizzle is 32B, which must be 64B or 128B or 128B_ATOM_32B for wide im2col"
    )
    assert "axis 2 has a lower corner of 32768" in refusal(tma.im2col_wide, IMAGES, 2**15, 0, 8, 8)


@blackwell
def test_features_of_a_newer_gpu(device, refusal):
    device.major = 9
    needs = " needs compute capability 10.0 or more, and this GPU has 9.0"
    assert refusal(tma.tiled, BYTES, (1, 1, 32), dtype=P8) == f"dtype {P8}{needs}"
    assert refusal(tma.tiled, CUBE, (1, 1, 8), swizzle="128B_ATOM_32B").endswith("_32B" + needs)
    assert refusal(tma.im2col_wide, IMAGES, 0, 0, 8, 8, error=RuntimeError) == "wide im2col" + needs


@pytest.mark.parametrize(
    ("status", "major", "expected"),
    [
        ("INVALID_CONTEXT", 9, "this thread has no current CUDA context"),
        ("NOT_INITIALIZED", 9, "this thread has no current CUDA context"),
        ("NOT_SUPPORTED", 8, "needs compute capability 9.0 or more, and this GPU has 8.0"),
        ("INVALID_VALUE", 8, "needs compute capability 9.0 or more, and this GPU has 8.0"),
        ("ILLEGAL_ADDRESS", 9, "the driver failed with CUDA_ERROR_ILLEGAL_ADDRESS"),
    ],
)
def test_failures_that_are_not_the_arguments(device, fake_driver, refusal, status, major, expected):
    device.status, device.major = driver.CUresult[f"CUDA_ERROR_{status}"], major
    fake_driver.on("cuGetErrorName", pStr=fake_driver.allocate(device.status.name.encode()))
    assert expected in refusal(tma.tiled, CUBE, (1, 1, 8), error=RuntimeError)


def test_arguments_of_the_wrong_kind(device, refusal):
    assert "'tensor': expected a tensor" in refusal(tma.tiled, [1.0], (1,), error=TypeError)
    assert "item 2: expected an int" in refusal(tma.tiled, CUBE, (1, 1, 8.5), error=TypeError)
    assert "takes 2 positional" in refusal(tma.tiled, CUBE, (1, 1, 8), None, error=TypeError)
    with pytest.raises(TypeError, match=r"'swizzle': expected a driver\.CUtensorMapSwizzle"):
        tma.tiled(CUBE, (1, 1, 8), swizzle=member("interleave", "32B"))
    with pytest.raises(ValueError, match=r"128 is not the value of any driver\.CUtensorMapSwizzle"):
        tma.tiled(CUBE, (1, 1, 8), swizzle=128)
    assert device.encoded == []
