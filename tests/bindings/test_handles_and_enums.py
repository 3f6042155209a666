"""Handle classes, integer classes, enums and constants."""

import copy
import ctypes
import enum
import inspect
import pickle
import pydoc
from typing import Optional

import numpy as np
import pytest
from cuda.bindings import driver, nvjitlink, nvrtc, nvvm, runtime
from cuda.bindings._internal._fast_enum import FastEnum

CLONES = (copy.copy, copy.deepcopy, lambda item: pickle.loads(pickle.dumps(item)))


def test_a_handle_is_a_cell_with_an_address():
    stream = driver.CUstream(np.uint64(16))
    assert (repr(stream), int(stream), hex(stream)) == ("<CUstream 0x10>", 16, "0x10")
    assert stream.__cuda_stream__() == (0, 16)
    view = driver.CUstream(99, _ptr=stream.getPtr())
    ctypes.c_void_p.from_address(stream.getPtr()).value = 32
    assert int(view) == int(stream) == 32
    assert driver.CUstream()


def test_an_integer_class_has_the_range_of_its_c_type():
    assert repr(driver.CUdeviceptr(2**64 - 1)) == f"<CUdeviceptr {2**64 - 1}>"
    assert int(driver.CUdevice(-1)) == -1
    for cls, value in [
        (driver.CUdeviceptr, -1),
        (driver.cuuint32_t, 2**32),
        (driver.CUdevice, 2**31),
    ]:
        with pytest.raises(OverflowError, match=rf"{cls.__name__}\(\).*got {value}"):
            cls(value)
    with pytest.raises(TypeError):
        hex(driver.CUdeviceptr(1))


@pytest.mark.parametrize(
    "cls",
    [driver.CUstream, driver.CUdevice, driver.CUhostFn, runtime.cudaArray_t, nvrtc.nvrtcProgram],
)
def test_handles_compare_and_hash_by_value(cls):
    assert {cls(7): "found"}[cls(7)] == "found"
    assert cls(7) not in (cls(8), 7, None, driver.CUevent(7))


def test_the_runtime_shares_the_drivers_handles_but_not_its_structs(fake_driver):
    assert issubclass(runtime.cudaStream_t, driver.CUstream)
    assert {runtime.cudaStream_t(5)} == {driver.CUstream(5)}
    driver.cuStreamSynchronize(runtime.cudaStream_t(5))
    assert fake_driver.calls[0]["hStream"] == 5
    with pytest.raises(TypeError, match=r"'location'.*CUmemLocation.*cudaMemLocation"):
        driver.cuMemPrefetchAsync(0, 0, runtime.cudaMemLocation(), 0, 0)


@pytest.mark.parametrize("clone", CLONES)
def test_enums_and_errors_can_be_copied_and_instances_refuse(clone):
    assert clone(driver.CUresult.CUDA_ERROR_NOT_READY) is driver.CUresult(600)
    error = clone(nvvm.nvvmError(4))
    assert (error.status, str(error)) == (4, "ERROR_INVALID_INPUT (4)")
    for instance in (driver.CUstream(1), driver.CUmemLocation()):
        with pytest.raises(TypeError, match="cannot be pickled or copied"):
            clone(instance)


@pytest.mark.parametrize("cls", [driver.CUresult, runtime.cudaError_t, nvjitlink.InputType])
def test_enums_are_int_enums(cls):
    first = next(iter(cls))
    assert isinstance(first, enum.IntEnum)
    assert first is cls(0) is cls[first.name] is list(reversed(cls))[-1]
    with pytest.raises(ValueError, match="123456"):
        cls(123456)


def test_the_first_name_of_a_value_wins_and_members_have_their_own_doc():
    cls = driver.CUdevice_attribute
    alias = cls.CU_DEVICE_ATTRIBUTE_SHARED_MEMORY_PER_BLOCK
    assert alias.name == "CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK"
    assert len({alias.__doc__, cls(1).__doc__, cls.__doc__}) == 3


def test_values_that_the_header_lacks_never_raise(fake_driver):
    fake_driver.on("cuDeviceGetCount", returns=54321)
    status, count = driver.cuDeviceGetCount()
    assert (status, status.name, count) == (54321, "UNLISTED_54321", None)
    assert isinstance(status, driver.CUresult)
    assert pickle.loads(pickle.dumps(status)) == 54321
    assert 54321 not in list(driver.CUresult)
    assert driver.CUDA_MEMCPY2D().srcMemoryType == 0
    assert driver.CUmemAllocationProp(requestedHandleTypes=1 | 8).requestedHandleTypes == 9


def test_macros_are_plain_ints():
    values = (driver.CU_STREAM_LEGACY, driver.CU_DEVICE_CPU, driver.CU_STREAM_ATTRIBUTE_PRIORITY)
    assert [(type(value), value) for value in values] == [(int, 1), (int, -1), (int, 8)]


def test_introspection():
    assert str(inspect.signature(driver.cuGraphGetNodes)) == "(hGraph, numNodes=0)"
    assert list(inspect.signature(nvjitlink.create).parameters) == ["num_options", "options"]
    assert "bytesize" in pydoc.render_doc(driver.cuMemAlloc)
    assert Optional[driver.CUstream] == driver.CUstream | None  # noqa: UP045
    assert (driver.sizeof(driver.CUipcMemHandle), runtime.sizeof(runtime.dim3)) == (64, 12)
    with pytest.raises(TypeError, match="CUresult"):
        driver.sizeof(driver.CUresult)


def test_a_client_s_own_fast_enum_is_an_int_enum():
    class Colour(FastEnum):
        RED = 1, "Like a rose."
        GREEN = 2

    assert (Colour(1), Colour.RED.__doc__, 2 in Colour) == (Colour.RED, "Like a rose.", True)
    assert (f"{Colour.GREEN}", f"{Colour.GREEN:02d}") == ("<Colour.GREEN: 2>", "02")
    assert issubclass(Colour, enum.IntEnum)
