"""What reaches the driver, for each shape, stride, type and option."""

import ctypes
import inspect
import math
import random

import pytest
from cuda.bindings import driver, tma

from tma.options import HAS_BLACKWELL, NAN, member, options
from tma.producers import DLPACK_PRODUCERS, TYPES, ArrayInterface, Versioned, item_size
from tma.random_inputs import random_input

blackwell = pytest.mark.skipif(not HAS_BLACKWELL, reason="the toolkit is older than 12.8")


def test_random_inputs_reach_the_driver_reversed_and_in_bytes(device):
    rng = random.Random(1)
    for _ in range(1500):
        case = random_input(rng)
        case.strides[-1] = rng.choice([1, 3]) if case.shape[-1] == 1 else 1
        tensor = case.tensor(0x10000)
        unnamed = case.dtype.startswith(("bfloat", "float8"))
        tensor.__class__ = rng.choice(DLPACK_PRODUCERS + ([] if unnamed else [ArrayInterface]))
        tensor.byte_offset = rng.choice([0, 24])
        getattr(tma, case.function)(tensor, *case.arguments, **options(**case.options))

        seen = device.encoded.pop()
        chosen = options(**{"dtype": TYPES[case.dtype][3], **case.options})
        expected = {
            "tensorDataType": chosen["dtype"],
            "tensorRank": len(case.shape),
            "globalAddress": 0x10000 + case.offset,
            "globalDim": case.shape[::-1],
            "elementStrides": chosen["element_strides"][::-1],
            "interleave": chosen["interleave"],
            "swizzle": chosen["swizzle"],
            "l2Promotion": chosen["l2_promotion"],
            "oobFill": chosen["oob_fill"],
        }
        if case.function == "tiled":
            expected["boxDim"] = case.arguments[0][::-1]
        else:
            lower, upper, expected["channelsPerPixel"], expected["pixelsPerColumn"] = case.arguments
        if case.function == "im2col":
            expected |= {"pixelBoxLowerCorner": lower[::-1], "pixelBoxUpperCorner": upper[::-1]}
        elif case.function == "im2col_wide":
            expected |= {"pixelBoxLowerCornerWidth": lower, "pixelBoxUpperCornerWidth": upper}
        assert {name: seen[name] for name in expected} == expected, case

        alignment = 32 if case.options["interleave"] == "32B" else 16
        for size, stride, sent in zip(
            case.shape, case.strides, seen["globalStrides"][::-1], strict=False
        ):
            if size == 1:
                assert sent % alignment == 0 and sent < 2**40, case
            elif stride >= 0:
                assert sent == stride * item_size(case.dtype), case
            else:
                assert sent >= 2**40, case


@pytest.mark.parametrize("producer", [*DLPACK_PRODUCERS, ArrayInterface])
@pytest.mark.parametrize("rank", range(1, 6))
def test_absent_strides_mean_compact_and_options_have_defaults(device, producer, rank):
    shape = (3, 5, 7, 9, 16)[-rank:]
    tma.tiled(producer(shape), shape)
    (seen,) = device.encoded
    assert seen["globalStrides"] == [4 * math.prod(shape[-count:]) for count in range(1, rank)]
    assert seen["elementStrides"] == [1] * rank
    assert [seen[name] for name in ("interleave", "swizzle", "l2Promotion", "oobFill")] == [0] * 4


@pytest.mark.parametrize("dtype", TYPES)
def test_data_types(device, dtype):
    tma.tiled(Versioned((4, 32), dtype=dtype), (4, 32))
    assert device.encoded[0]["tensorDataType"] == member("dtype", TYPES[dtype][3])


@blackwell
@pytest.mark.parametrize(
    ("tensor", "override", "name", "values", "stride"),
    [
        ({"dtype": "float4x2"}, None, "16U4_ALIGN8B", 384, 192),
        ({"dtype": "float4x2"}, "16U4_ALIGN16B", "16U4_ALIGN16B", 384, 192),
        ({"dtype": "float4x2"}, "UINT8", "UINT8", 192, 192),
        ({"dtype": "float4"}, None, "16U4_ALIGN8B", 192, 96),
        ({"dtype": "float4", "flags": 4}, None, "UINT8", 192, 192),
        ({"dtype": "uint8"}, "16U6_ALIGN16B", "16U6_ALIGN16B", 256, 192),
        ({"dtype": "int32"}, "16U4_ALIGN8B", "16U4_ALIGN8B", 1536, 768),
        ({"dtype": "complex64"}, "UINT64", "UINT64", 192, 1536),
    ],
)
def test_last_axis_counts_values_of_the_data_type(device, tensor, override, name, values, stride):
    tma.tiled(Versioned((4, 192), **tensor), (4, 128), dtype=override and member("dtype", override))
    (seen,) = device.encoded
    assert seen["tensorDataType"] == member("dtype", name)
    assert (seen["globalDim"], seen["globalStrides"]) == ([values, 4], [stride])
    assert seen["boxDim"] == [128, 4]


@blackwell
def test_wide_im2col(device):
    tensor = Versioned((2, 5, 9, 32))
    tma.im2col_wide(tensor, -1, 2, 32, 64, **options(mode="W128", oob_fill=NAN))
    expected = {
        "function": "cuTensorMapEncodeIm2colWide",
        "globalDim": [32, 9, 5, 2],
        "pixelBoxLowerCornerWidth": -1,
        "pixelBoxUpperCornerWidth": 2,
        "channelsPerPixel": 32,
        "pixelsPerColumn": 64,
        "mode": member("mode", "W128"),
        "swizzle": member("swizzle", "128B"),
        "oobFill": member("oob_fill", NAN),
    }
    assert {name: device.encoded[0][name] for name in expected} == expected


@pytest.mark.skipif(HAS_BLACKWELL, reason="the toolkit has every feature")
def test_features_that_the_toolkit_lacks(device):
    with pytest.raises(NotImplementedError, match=r"CUDA 12\.8 or later"):
        tma.im2col_wide(Versioned((2, 9, 32)), 0, 0, 32, 64)
    with pytest.raises(NotImplementedError, match=r"CUDA 12\.8 or later"):
        tma.tiled(Versioned((4, 64), dtype="float4x2"), (4, 32))


@pytest.mark.parametrize("extent", [-1, 2**32 + 8, -(2**32) + 8])
def test_numbers_never_wrap_into_valid_ones(device, extent):
    tma.tiled(Versioned((64,)), [extent])
    assert device.encoded[0]["boxDim"][0] > 256


def test_map_is_a_kernel_argument(device, fake_driver):
    tensor_map = tma.tiled(tensor=Versioned((64,)), box=(8,))
    assert type(tensor_map) is driver.CUtensorMap
    passed = []
    fake_driver.on("cuLaunchKernel", lambda call: passed.append(call["kernelParams"][0].read(128)))
    driver.cuLaunchKernel(1, 1, 1, 1, 1, 1, 1, 0, 0, ((tensor_map, 1), (None, ctypes.c_int)), 0)
    assert passed == [(0x10000).to_bytes(8, "little") + bytes(range(120))]


@pytest.mark.parametrize("function", [tma.tiled, tma.im2col, tma.im2col_wide, tma.replace_address])
def test_signatures_name_the_real_parameters(function):
    names = inspect.signature(function).parameters
    with pytest.raises((TypeError, NotImplementedError), match=r"argument 'tensor(_map)?': |12\.8"):
        function(**dict.fromkeys(names))


@pytest.mark.parametrize(
    ("rows", "version", "is_kept"), [(511, 13010, False), (512, 13010, True), (511, 13020, True)]
)
def test_an_old_driver_s_bit_for_large_tensors_is_cleared(
    fake_driver, device, rows, version, is_kept
):
    fake_driver.on("cuDriverGetVersion", driverVersion=version)
    fake_driver.on("cuTensorMapEncodeTiled", lambda call: call["tensorMap"].write(b"\xff" * 128))
    made = tma.tiled(Versioned((rows, 64), dtype="float32"), (1, 4))
    assert int(made.opaque[1]) == 2**64 - 1 - (0 if is_kept else 1 << 21)
