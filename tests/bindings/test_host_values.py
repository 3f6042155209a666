"""Values from the host in the less usual forms that programs for NVIDIA's package pass."""

import ctypes
from array import array

import numpy as np
import pytest
from cuda.bindings import driver, nvjitlink, tma


@pytest.mark.parametrize("value", [np.int32(7), np.int8(-1), np.uint64(2**40)])
def test_a_numpy_integer_that_is_large_enough_is_what_is_copied(fake_driver, value):
    seen = []
    fake_driver.on("cuMemcpyHtoD", lambda call: seen.append(call["srcHost"].read(value.nbytes)))
    driver.cuMemcpyHtoD(1, value, value.nbytes)
    assert seen == [value.tobytes()]


def test_otherwise_it_is_an_address(fake_driver):
    driver.cuMemcpyHtoD(1, np.uint64(4096), 16)
    driver.cuMemcpyDtoH(np.uint64(8192), 1, 4)
    first, second = fake_driver.calls
    assert (first["srcHost"], second["dstHost"]) == (4096, 8192)


def test_a_field_holds_an_array_whose_items_have_no_buffer_format():
    times = np.zeros(2, "datetime64[s]")
    assert driver.CUDA_MEMCPY2D(srcHost=times).srcHost == times.ctypes.data


@pytest.mark.parametrize("numbers", [np.arange(64), array("i", range(64))])
def test_a_bytes_field_takes_an_array_of_wider_ints(numbers):
    assert driver.CUipcMemHandle(reserved=numbers).reserved == bytes(range(64))


def test_an_array_field_takes_an_iterator_of_the_right_length():
    assert driver.CUDA_TEXTURE_DESC(borderColor=iter([1, 2, 3, 4])).borderColor == [1, 2, 3, 4]
    with pytest.raises(IndexError, match="expected 4 items"):
        driver.CUDA_TEXTURE_DESC(borderColor=iter(int, 1))


@pytest.mark.parametrize(("value", "expected"), [(0.5, True), (0, False), (None, False)])
def test_a_bool_kernel_argument_is_its_truth(value, expected):
    node = driver.CUDA_KERNEL_NODE_PARAMS(kernelParams=((value,), (ctypes.c_bool,)))
    cell = ctypes.c_void_p.from_address(node.kernelParams).value
    assert ctypes.c_bool.from_address(cell).value is expected


def test_the_linker_gets_no_null_with_a_size():
    linker = nvjitlink.create(1, ["-arch=sm_80"])
    with pytest.raises(ValueError, match="'data': expected at least 5 bytes"):
        nvjitlink.add_data(linker, nvjitlink.InputType.PTX, None, 5, "a")
    nvjitlink.destroy(linker)


def test_a_protocol_tuple_that_is_too_short_is_an_error():
    class Tensor:
        def __init__(self):
            self.__cuda_array_interface__ = {"data": (), "shape": (4,), "typestr": "<f4"}

    with pytest.raises(IndexError):
        tma.tiled(Tensor(), (4,))
