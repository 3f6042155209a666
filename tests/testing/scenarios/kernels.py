"""Modules, libraries and launches. On the fake, each kernel has a stand-in."""

import numpy
import pytest
from cuda.bindings.checked import Kernel, driver

from testing.scenarios import common
from testing.scenarios.common import SOURCE, SYMBOLS, compiled, cubin, function, kernel, read

FUNCTION = driver.CUfunction_attribute


def tiles(launch, memory, **options):
    launch(1, 4, memory, **options)
    driver.cuCtxSynchronize()
    return numpy.frombuffer(read(memory, 16), "i4").tolist()


def of_function(name, handle):
    return driver.cuFuncGetAttribute(FUNCTION[f"CU_FUNC_ATTRIBUTE_{name}"], handle)


def test_a_launch_gets_its_arguments(memory, stream):
    driver.cuMemcpyHtoDAsync(memory, numpy.arange(4, dtype="f4"), 16, stream)
    kernel("scale")(1, 32, 2.5, memory, memory + 16, 4, stream=stream)
    driver.cuStreamSynchronize(stream)
    assert numpy.frombuffer(read(memory + 16, 20), "f4").tolist() == [0, 2.5, 5, 7.5, 0]


def test_a_compiled_kernel(memory):
    assert tiles(Kernel.compile(SOURCE, "tiled"), memory) == [3, 2, 1, 0]


def test_a_module_from_ptx(memory):
    module = driver.cuModuleLoadData(compiled("compute_75"))
    launch = Kernel(driver.cuModuleGetFunction(module, SYMBOLS["tiled"]))
    assert tiles(launch, memory) == [3, 2, 1, 0]


def test_a_module_from_a_file(memory, tmp_path):
    (path := tmp_path / "kernels.cubin").write_bytes(cubin())
    launch = Kernel(driver.cuModuleGetFunction(driver.cuModuleLoad(str(path)), SYMBOLS["tiled"]))
    assert tiles(launch, memory) == [3, 2, 1, 0]


def test_a_kernel_of_a_library(memory):
    library = driver.cuLibraryLoadData(cubin())
    assert tiles(Kernel(driver.cuLibraryGetKernel(library, SYMBOLS["tiled"])), memory)[0] == 3


def test_a_launch_with_much_shared_memory(memory):
    assert tiles(kernel("tiled"), memory, shared=90_000) == [3, 2, 1, 0]


def test_a_launch_at_the_limits():
    kernel("bounded")((1, 65535, 1), (2, 1, 64))
    assert driver.cuCtxSynchronize() is None


@pytest.mark.parametrize(
    ("name", "attribute", "value"),
    [
        ("bounded", "MAX_THREADS_PER_BLOCK", 128),
        ("scale", "MAX_THREADS_PER_BLOCK", 1024),
        ("tiled", "SHARED_SIZE_BYTES", 1024),
        ("tiled", "MAX_DYNAMIC_SHARED_SIZE_BYTES", 48128),
        ("scale", "SHARED_SIZE_BYTES", 0),
        ("scale", "CONST_SIZE_BYTES", 16),
        ("scale", "LOCAL_SIZE_BYTES", 0),
    ],
)
def test_an_attribute_of_a_kernel(name, attribute, value):
    assert of_function(attribute, function(name)) == value


def test_a_kernel_tells_its_architecture_and_registers():
    assert of_function("BINARY_VERSION", function("scale")) == common.architecture()
    assert 4 <= of_function("NUM_REGS", function("scale")) <= 32


def test_a_kernel_tells_its_name_and_module(module):
    found = driver.cuModuleGetFunction(module, SYMBOLS["scale"])
    assert (driver.cuFuncGetName(found), driver.cuFuncGetModule(found)) == (
        SYMBOLS["scale"],
        module,
    )


@pytest.mark.parametrize(
    ("threads", "shared", "blocks"), [(32, 0, 32), (200, 0, 9), (64, 40_000, 5), (64, 50_000, 0)]
)
def test_the_occupancy(threads, shared, blocks):
    ask = driver.cuOccupancyMaxActiveBlocksPerMultiprocessor
    assert ask(function("tiled"), threads, shared) == blocks


def test_a_kernel_tells_its_parameters():
    found = [driver.cuFuncGetParamInfo(function("scale"), index) for index in range(4)]
    assert found == [(0, 4), (8, 8), (16, 8), (24, 4)]


def test_a_module_counts_its_kernels(module):
    assert driver.cuModuleGetFunctionCount(module) == 3


def test_a_variable_starts_with_its_value(module):
    assert read(*driver.cuModuleGetGlobal(module, "answer")) == (42).to_bytes(4, "little")


def test_a_constant_can_be_written(module):
    address, size = driver.cuModuleGetGlobal(module, "table")
    driver.cuMemsetD32(address, 0, 1)
    assert numpy.frombuffer(read(address, size), "f4").tolist() == [0, 2, 3, 4]
