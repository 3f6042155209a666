"""What is put off to its first use works at exit, under mocks and in any thread or interpreter."""

import sys

import pytest

from support import run_python


@pytest.mark.parametrize(
    ("expression", "printed"),
    [
        ("driver.CUmemorytype(2).name", "CU_MEMORYTYPE_DEVICE"),
        ("int(driver.CUevent(3))", "3"),
        ("runtime.cudaExtent(width=4).width", "4"),
        ("nvrtc.nvrtcVersion()[0].name", "NVRTC_SUCCESS"),
        ("nvvm.version()[0]", "2"),
        ("utils.get_cuda_native_handle(driver.CUstream(4))", "4"),
        ("utils.get_ptx_ver('.version 8.0')", "8.0"),
    ],
)
def test_a_finalizer_at_exit_may_be_the_first_user(expression, printed):
    code = f"""
        import os
        from cuda.bindings import driver, nvrtc, nvvm, runtime, utils

        def finish(_, write=os.write, driver=driver, nvrtc=nvrtc, nvvm=nvvm, runtime=runtime,
                   utils=utils):
            write(1, f"{{{expression}}}".encode())

        kept = type("Resource", (), {{"__del__": finish}})()
    """
    assert run_python(code) == printed


def test_a_mock_does_not_become_part_of_a_class():
    run_python("""
        import enum
        from unittest import mock
        from cuda.bindings import driver

        real = enum.IntEnum
        with mock.patch.object(driver, "CUmemLocation_st"), mock.patch("enum.IntEnum"):
            location, kinds = driver.CUmemLocation(id=3), driver.CUmemLocationType
        assert isinstance(location, driver.CUmemLocation_st) and location.id == 3
        assert issubclass(kinds, real)
    """)


def test_a_mock_of_numpy_is_not_kept():
    run_python("""
        import contextlib
        from unittest import mock
        import numpy
        from cuda.bindings import nvml

        with mock.patch("numpy.dtype"):
            with contextlib.suppress(TypeError):
                nvml.process_info_dtype
        assert isinstance(nvml.process_info_dtype, numpy.dtype)
    """)


def test_numpy_is_imported_only_for_a_dtype():
    run_python("""
        import sys
        from cuda.bindings import nvml

        del nvml.FieldValue
        assert not hasattr(nvml, "FieldValue") and "process_info_dtype" in dir(nvml)
        assert "numpy" not in sys.modules
        assert nvml.process_info_dtype is vars(nvml)["process_info_dtype"]
    """)


def test_a_module_given_another_class_before_numpy_is_imported_keeps_its_dtypes():
    run_python("""
        import types
        from cuda.bindings import nvml

        nvml.__class__ = type("Traced", (types.ModuleType,), {})
        assert "pid" in nvml.process_info_dtype.names
    """)


def test_a_hook_that_blocks_numpy_hides_only_the_dtypes():
    run_python("""
        import sys
        from cuda.bindings import nvml

        class Blocker:
            def find_spec(self, name, path, target=None):
                if name == "numpy":
                    raise ImportError(name)

        sys.meta_path.insert(0, Blocker())
        assert "FieldValue" in dir(nvml) and "process_info_dtype" not in dir(nvml)
    """)


@pytest.mark.parametrize("name", ["driver", "runtime", "checked.driver", "nvjitlink", "nvml"])
def test_a_module_is_plain_and_whole_from_its_import_on(name):
    run_python(f"""
        import types
        import cuda.bindings.{name} as module

        assert type(module) is types.ModuleType
        late = set(module.__all__) - vars(module).keys()
        assert all(name.endswith("_dtype") for name in late)
        assert ("__getattr__" in vars(module)) == bool(late)
    """)


def test_an_undone_import_leaves_one_of_each_class():
    run_python("""
        import sys
        from unittest import mock

        def classes():
            from cuda.bindings import checked, driver, nvjitlink
            from cuda.bindings._internal import _fast_enum, utils

            return [checked.CudaError, checked.SizeError, utils.FunctionNotFoundError,
                    nvjitlink.nvJitLinkError, _fast_enum.FastEnum, driver.CUstream]

        with mock.patch.dict(sys.modules):
            first = classes()
        assert classes() == first
        from cuda.bindings import checked, runtime

        assert runtime.cudaLaunchConfig_t(stream=first[-1](5)).stream == first[-1](5)
        try:
            checked.nvrtc.nvrtcCompileProgram(checked.nvrtc.nvrtcCreateProgram("oops", None))
        except checked.CudaError as error:
            assert "oops" in error.log
        else:
            raise AssertionError("it compiled")
    """)


@pytest.mark.parametrize(
    "statements",
    [
        ["from cuda.cuda import cuInit"],
        ["from cuda.bindings._bindings.cydriver import _inspect_function_pointers"],
        [
            "import cuda.bindings.utils",
            "import cuda.bindings.driver",
            "import cuda.bindings.checked",
        ],
    ],
)
def test_threads_may_import_at_once(statements):
    code = f"""
        import sys, time, warnings
        from concurrent.futures import ThreadPoolExecutor

        def load(index):
            time.sleep(index / 4000)
            exec({statements}[index % {len(statements)}], {{}})

        warnings.simplefilter("ignore")
        sys.setswitchinterval(1e-6)
        with ThreadPoolExecutor(12) as pool:
            print(len(list(pool.map(load, range(12)))))
    """
    assert {run_python(code) for _ in range(8)} == {"12\n"}


def test_the_namespace_can_be_reloaded():
    run_python("""
        import importlib, importlib.resources, cuda

        importlib.reload(cuda)
        assert importlib.resources.files("cuda").joinpath("bindings").is_dir()
    """)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="later Pythons refuse the import")
def test_a_first_call_in_a_subinterpreter_ends():
    pytest.importorskip("_testcapi")
    code = """
        import _testcapi
        _testcapi.run_in_subinterp("from cuda.bindings import nvrtc; nvrtc.nvrtcVersion()")
        print("ended")
    """
    assert run_python(code, timeout=30) == "ended\n"
