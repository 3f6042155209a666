"""Reference cycles that pass through a struct are collected."""

import ctypes
import gc
import weakref

import pytest
from cuda.bindings import driver


class Owner(bytearray):
    """A buffer and a kernel argument, which can refer back to the struct that holds it."""

    def getPtr(self):
        return 0


def through_a_pointer(owner):
    return driver.CUDA_MEMCPY2D(srcHost=owner)


def through_a_view_of_a_copy(owner):
    return driver.CUDA_MEMCPY_NODE_PARAMS(copyParams=driver.CUDA_MEMCPY3D(srcHost=owner)).copyParams


def through_a_list_item(owner):
    config = driver.CUlaunchConfig(attrs=[driver.CUlaunchAttribute()])
    config.attrs[0].value.accessPolicyWindow.base_ptr = owner
    return config


def through_kernel_arguments(owner):
    node = driver.CUDA_KERNEL_NODE_PARAMS()
    node.kernelParams = ((owner, node), (ctypes.c_void_p, None))
    return node


def through_a_subclass(owner):
    prop = type("Mine", (driver.CUmemAllocationProp,), {})()
    prop.owner, prop.view = owner, prop.location
    return prop


@pytest.mark.parametrize(
    "tie",
    [
        through_a_pointer,
        through_a_view_of_a_copy,
        through_a_list_item,
        through_kernel_arguments,
        through_a_subclass,
    ],
)
def test_a_cycle_lasts_while_it_is_reachable_and_no_longer(tie):
    owner = Owner(8)
    owner.record = record = tie(owner)
    alive = weakref.ref(owner)
    del owner
    gc.collect()
    assert alive() is not None
    del record
    gc.collect()
    assert alive() is None
