"""Structs: their fields, who owns the memory behind them, and subclasses."""

import ctypes
import gc

import numpy as np
import pytest
from cuda.bindings import driver, runtime
from cuda.bindings.checked import SizeError


def churn():
    """Reuses whatever memory was freed."""
    gc.collect()
    return [(driver.CUmemAllocationProp(), driver.CUdeviceptr(1), bytearray(72)) for _ in range(99)]


def test_keywords_and_repr():
    access = driver.CUmemAccessDesc(location=driver.CUmemLocation(type=1, id=-2), flags=3)
    assert repr(access.location).splitlines()[1] == "id : -2"
    assert repr(access).splitlines()[:3:2] == ["location :", "    id : -2"]
    with pytest.raises(TypeError, match="no field 'colour'"):
        driver.CUmemLocation(colour=1)


def test_a_nested_struct_is_a_view_and_assigning_one_copies_it():
    prop, location = driver.CUmemAllocationProp(), driver.CUmemLocation(id=3)
    view = prop.location
    prop.location = location
    location.id = 4
    assert view is prop.location and view.id == 3
    view.id = 5
    assert driver.CUmemAllocationProp(_ptr=prop.getPtr()).location.id == 5


def test_views_and_list_items_outlive_their_struct():
    config = driver.CUlaunchConfig(hStream=9, attrs=[driver.CUlaunchAttribute(id=8)])
    stream, item = config.hStream, config.attrs[0]
    location = driver.CUmemAllocationProp(location=driver.CUmemLocation(id=7)).location
    config.attrs = []
    assert config.attrs == []
    config.attrs = [item, item]
    assert len(config.attrs) == 2
    del config
    _ = churn()
    assert (location.id, item.id, int(stream)) == (7, 8, 9)


def test_a_pointer_holds_its_buffer_also_in_a_copy_of_the_struct():
    data = bytearray(b"held")
    source = driver.CUDA_MEMCPY3D(srcHost=data)
    node = driver.CUDA_MEMCPY_NODE_PARAMS(copyParams=source)
    del source
    with pytest.raises(BufferError):
        data.clear()
    assert ctypes.string_at(node.copyParams.srcHost, 4) == b"held"
    node.copyParams.srcHost = None
    data.clear()


def test_kernel_arguments_in_a_field_keep_their_values():
    class Pair(ctypes.Structure):
        _fields_ = (("first", ctypes.c_long), ("second", ctypes.c_long))

    values, types = [5, Pair(6, 0), driver.CUdeviceptr(7)], [ctypes.c_long, None, None]
    node = driver.CUDA_KERNEL_NODE_PARAMS(kernelParams=(values, types))
    values.clear()
    _ = churn()
    slots = (ctypes.POINTER(ctypes.c_long) * 3).from_address(node.kernelParams)
    assert [slot[0] for slot in slots] == [5, 6, 7]


@pytest.mark.parametrize(
    ("cls", "field", "good", "bad", "error"),
    [
        (driver.CUdevprop, "maxGridSize", [4, 5, 6], [1, 2], IndexError),
        (driver.CUdevprop, "maxGridSize", [4, 5, 6], [1, 2, "3"], TypeError),
        (driver.CUipcMemHandle, "reserved", b"\0\xff" * 32, bytes(65), ValueError),
        (runtime.cudaDeviceProp, "name", b"a GPU", b"x" * 257, ValueError),
        (driver.CUmemLocation, "type", runtime.cudaMemLocationType(2), "2", TypeError),
        (driver.CUmemLocation, "id", np.int8(-3), 2**31, OverflowError),
        (driver.CUmemLocation, "id", 3, float("nan"), ValueError),
        (driver.CUDA_MEMCPY2D, "dstHost", np.uint64(2**63), np.arange(8)[::2], ValueError),
    ],
)
def test_a_failed_assignment_names_the_field_and_leaves_it(cls, field, good, bad, error):
    record = cls(**{field: good})
    with pytest.raises(error, match=rf"^{cls.__name__}\.{field}: "):
        setattr(record, field, bad)
    assert getattr(record, field) == good


def test_a_list_field_reaches_c_and_its_count_is_checked(fake_driver):
    seen = []
    fake_driver.on("cuLaunchKernelEx", lambda call: seen.append(call["config"][0].attrs[1].id))
    attributes = [driver.CUlaunchAttribute(id=number) for number in (1, 2)]
    config = driver.CUlaunchConfig(attrs=attributes)
    assert config.numAttrs == 0
    config.numAttrs = 2
    driver.cuLaunchKernelEx(config, 0, None, 0)
    config.numAttrs = 3
    for wrong, length in [(config, 2), (driver.CUlaunchConfig(numAttrs=3), 0)]:
        with pytest.raises(SizeError, match=f"numAttrs is 3, but attrs has a length of {length}"):
            driver.cuLaunchKernelEx(wrong, 0, None, 0)
    assert seen == [2]


def test_a_list_inside_a_union_is_checked(fake_driver):
    node = driver.CUgraphNodeParams()
    node.extSemWait.extSemArray = [1]
    node.extSemWait.numExtSems = 2
    with pytest.raises(SizeError, match="extSemArray"):
        driver.cuGraphNodeSetParams(0, node)


def test_a_returned_struct_owns_its_lists(fake_driver):
    lent = (ctypes.c_void_p * 2)(11, 12)
    filled = {"extSemArray": ctypes.addressof(lent), "numExtSems": 2}
    fake_driver.on("cuGraphExternalSemaphoresWaitNodeGetParams", params_out=filled)
    _, params = driver.cuGraphExternalSemaphoresWaitNodeGetParams(0)
    lent[0] = 0
    assert list(map(int, params.extSemArray)) == [11, 12]


def test_subclasses_work_as_their_base_does():
    class Place(driver.CUmemLocation):
        def __init__(self):
            super().__init__(id=2)
            self.label = "third"

    class Lane(driver.CUstream):
        pass

    assert (driver.CUmemAllocationProp(location=Place()).location.id, Place().label) == (2, "third")
    assert driver.CUlaunchConfig(hStream=Lane(96)).hStream == Lane(96)


def test_python_cannot_give_an_instance_the_fields_of_a_larger_struct():
    class Small(driver.CUmemLocation):
        pass

    class Large(driver.CUDA_MEMCPY3D):
        pass

    class Both(Small, Large):
        pass

    for instance in (Small(), driver.CUmemLocation()):
        with pytest.raises(TypeError):
            instance.__class__ = Large
    with pytest.raises(TypeError):
        Small.__bases__ = (driver.CUDA_MEMCPY3D,)
    with pytest.raises(TypeError):
        driver.CUDA_MEMCPY3D.Depth.__get__(Small())
    assert driver.sizeof(Both) == driver.sizeof(Large)
    assert Both(Depth=7).Depth == 7


@pytest.mark.parametrize("cls", [driver.CUstream, driver.CUmemLocation])
def test_there_are_no_half_made_instances(cls):
    class Bare(cls):
        def __new__(cls):
            return object.__new__(cls)

    for make in (Bare, cls.__mro__[-2]):
        with pytest.raises(TypeError):
            make()
    assert ctypes.string_at((instance := cls.__new__(cls)).getPtr(), 8) == bytes(8), instance


def test_a_second_init_keeps_the_storage_that_views_point_at():
    prop = driver.CUmemAllocationProp()
    view, address = prop.location, prop.getPtr()
    prop.__init__(_ptr=8, location=driver.CUmemLocation(id=4))
    assert (prop.getPtr(), view.id) == (address, 4)


def test_a_handle_read_from_a_field_keeps_its_value_and_the_field_s_address():
    config = driver.CUlaunchConfig(hStream=0x1000)
    saved = config.hStream
    config.hStream = 0x2000
    assert (int(saved), int(config.hStream)) == (0x1000, 0x2000)
    config.hStream = saved
    assert int(config.hStream) == 0x1000
    address, latest = saved.getPtr(), config.hStream
    assert address == latest.getPtr() == config.getPtr() + 32
    unasked = driver.CUlaunchConfig(hStream=7).hStream
    del config, latest
    _ = churn()
    values = [ctypes.c_void_p.from_address(each).value for each in (address, unasked.getPtr())]
    assert values == [0x1000, 7]


def test_reading_a_handle_does_not_delay_its_struct_s_end():
    data = bytearray(8)
    copy = driver.CUDA_MEMCPY2D(srcHost=data, dstDevice=5)
    assert copy.dstDevice.getPtr() and int(copy.dstDevice) == 5
    del copy
    data.clear()
