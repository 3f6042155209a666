"""The one family of exceptions: what each has, and that a test can make one."""

import pickle
from unittest import mock

import pytest
from cuda.bindings import checked, cudla, driver, nvjitlink, nvml, nvvm, testing
from cuda.bindings.checked import CudaError, LibraryError

from fakes.build import build_nvml, environment
from support import run_python
from support.gpu import why_no_gpu
from support.system import IS_WINDOWS

CLASSES = [
    CudaError,
    nvjitlink.nvJitLinkError,
    nvvm.nvvmError,
    nvml.NvmlError,
    nvml.NotSupportedError,
    cudla.CudlaError,
]
FAKES = ["fake_nvml"]
if not IS_WINDOWS:
    from cuda.bindings import cufile

    CLASSES.append(cufile.cuFileError)
    FAKES.append("fake_cufile")


@pytest.mark.parametrize("cls", CLASSES)
@pytest.mark.usefixtures(*FAKES)
def test_each_can_be_made_by_hand_and_pickled(cls):
    made = cls(1, function="call", log="a reason", results={"index": 3})
    for error in (made, pickle.loads(pickle.dumps(made))):
        assert type(error) is cls and isinstance(error, LibraryError)
        assert (error.status, error.function, error.log) == (1, "call", "a reason")
        assert error.results == {"index": 3}
        assert str(error).endswith("\nindex: 3\na reason")
    assert str(cls("my own words")) == "my own words"
    with pytest.raises(cls) as caught:
        mock.Mock(side_effect=cls)()
    assert (caught.value.function, caught.value.log, caught.value.results) == ("", "", {})


@pytest.mark.parametrize("module", [checked, testing])
def test_a_public_exception_prints_and_pickles_by_its_public_name(module):
    classes = [each for name in module.__all__ if isinstance(each := getattr(module, name), type)]
    errors = [each for each in classes if issubclass(each, Exception)]
    assert {each.__module__ for each in errors} == {module.__name__}
    assert pickle.loads(pickle.dumps(classes)) == classes


def test_a_size_error_that_was_pickled_by_its_internal_name_loads():
    assert pickle.loads(b"ccuda.bindings._internal.utils\nSizeError\n.") is checked.SizeError


def test_one_made_by_hand_reads_as_a_raised_one(fake_driver, fake_nvml):
    fake_driver.on("cuGetErrorString", pStr=fake_driver.allocate(b"out of memory"))
    error = CudaError(driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY, "cuMemAlloc")
    assert str(error) == "cuMemAlloc failed with CUDA_ERROR_OUT_OF_MEMORY (2): out of memory"
    assert nvml.NotSupportedError().status == nvml.Return.ERROR_NOT_SUPPORTED


def test_a_raised_one_names_its_function(fake_nvml, fake_cudla):
    fake_nvml.on("nvmlDeviceGetFanSpeed", returns=3)
    fake_cudla.on("cudlaGetVersion", returns=1)
    for call, name in (
        (lambda: nvml.device_get_fan_speed(1), "device_get_fan_speed"),
        (cudla.get_version, "get_version"),
        (lambda: nvjitlink.complete(0), "complete"),
    ):
        with pytest.raises(LibraryError) as caught:
            call()
        assert (caught.value.function, caught.value.results) == (name, {})


@pytest.mark.skipif("installed" not in why_no_gpu(), reason="this machine has a driver")
def test_a_missing_driver_raises_what_clients_catch():
    run_python("""
        import pickle, pytest
        from cuda.bindings import driver, nvml
        from cuda.pathfinder import DynamicLibNotFoundError

        with pytest.raises(DynamicLibNotFoundError, match="Install the NVIDIA driver"):
            driver.cuInit(0)
        with pytest.raises(DynamicLibNotFoundError, match="libnvidia-ml|nvml.dll") as caught:
            nvml.init_v2()
        for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
            assert isinstance(error, nvml.LibraryNotFoundError)
            assert error.status == nvml.Return.ERROR_LIBRARY_NOT_FOUND
            assert error.function == "init_v2"
    """)


def test_a_missing_function_of_nvml_is_an_nvml_error_too():
    code = """
        import pytest
        from cuda.bindings import nvml
        from cuda.bindings._internal.utils import FunctionNotFoundError

        with pytest.raises(nvml.FunctionNotFoundError, match="nvmlDeviceGetFanSpeed") as caught:
            nvml.device_get_fan_speed(1)
        assert isinstance(caught.value, FunctionNotFoundError)
    """
    run_python(code, env=environment(build_nvml(without=["nvmlDeviceGetFanSpeed"])))


def test_an_error_pickles_after_its_import_was_undone():
    code = """
        import copy, pickle, sys
        from unittest import mock

        with mock.patch.dict(sys.modules):
            from cuda.bindings import nvvm
        from cuda.bindings import nvvm

        class Own(nvvm.nvvmError):
            def __init__(self):
                pass

        print(pickle.loads(pickle.dumps(nvvm.nvvmError("lost"))), copy.copy(Own()).results)
    """
    assert run_python(code) == "lost {}\n"
