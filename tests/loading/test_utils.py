"""cuda.bindings.utils, but for the bitcode look-up."""

import warnings

import pytest
from cuda.bindings import driver, nvrtc, runtime, utils
from cuda.bindings._version import __version_tuple__

from cuda_bindgen.planner import shipped_libraries
from cuda_bindgen.toolkit.releases import published
from support import run_python

MAJOR = __version_tuple__[0]
SILENCER = "CUDA_PYTHON_DISABLE_MAJOR_VERSION_WARNING"

# Through ctypes, so that any release's library will do.
FIRST_CUDA_OF_ITS_PTX = """
    import ctypes, sys
    from cuda.bindings import utils

    nvrtc, program = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p()
    ptx = ctypes.create_string_buffer(1 << 16)
    assert not nvrtc.nvrtcCreateProgram(ctypes.byref(program), b"", None, 0, None, None)
    assert not nvrtc.nvrtcCompileProgram(program, 0, None)
    assert not nvrtc.nvrtcGetPTX(program, ptx)
    print(utils.get_minimal_required_cuda_ver_from_ptx_ver(utils.get_ptx_ver(ptx.value.decode())))
"""


def test_importing_the_package_loads_next_to_nothing():
    code = """
        import os, sys, cuda
        before = set(sys.modules)
        import cuda.bindings
        print(*sorted(set(sys.modules) - before))
    """
    assert run_python(code).split() == ["cuda.bindings"]


@pytest.mark.parametrize("cls", [driver.CUstream, driver.CUcontext, runtime.cudaStream_t])
def test_native_handles(cls):
    assert utils.get_cuda_native_handle(cls(2**63 + 5)) == 2**63 + 5


@pytest.mark.parametrize(
    "cls", [int, driver.CUdeviceptr, driver.CUhostFn, driver.CUuuid, nvrtc.nvrtcProgram]
)
def test_other_objects_have_no_native_handle(cls):
    with pytest.raises(TypeError, match=cls.__name__):
        utils.get_cuda_native_handle(cls())


def test_ptx_versions():
    assert utils.get_ptx_ver("// A comment\n\t.version  8.8\n.target sm_90") == "8.8"
    assert utils.get_minimal_required_cuda_ver_from_ptx_ver("8.8") == 12090
    with pytest.raises(ValueError, match=r"no \.version"):
        utils.get_ptx_ver(".target sm_90")


@pytest.mark.parametrize(("ptx", "cuda"), [("9.0", 13000), ("9.5", 13050), ("9.12", 13120)])
def test_a_new_ptx_version_needs_no_entry(ptx, cuda):
    assert utils.get_minimal_required_cuda_ver_from_ptx_ver(ptx) == cuda


@pytest.mark.parametrize("ptx", ["8.9", "9", "9.01", "9.-1", "9.1.0", "99.0", ""])
def test_an_unknown_ptx_version_is_refused(ptx):
    with pytest.raises(ValueError, match=f"unknown PTX version '{ptx}'"):
        utils.get_minimal_required_cuda_ver_from_ptx_ver(ptx)


@pytest.mark.large
def test_ptx_and_every_published_nvrtc_count_in_step(site_with):
    """Asks pip for the releases, so that a new one which breaks the pattern shows here."""
    releases = [tuple(map(int, each.split("."))) for each in published(shipped_libraries())]
    found, expected = [], []
    for major, minor in (each for each in releases if each >= (13, 0)):
        site = site_with(f"nvidia-cuda-nvrtc=={major}.{minor}.*")
        (library,) = site.glob(f"nvidia/*/lib/libnvrtc.so.{major}")
        found.append(int(run_python(FIRST_CUDA_OF_ITS_PTX, library)))
        expected.append(1000 * major + 10 * minor)
    assert found == expected != []


@pytest.mark.parametrize(
    ("major", "silenced", "count"), [(MAJOR - 1, "", 1), (MAJOR - 1, "1", 0), (MAJOR, "", 0)]
)
def test_an_older_driver_is_warned_of_once(fake_driver, monkeypatch, major, silenced, count):
    monkeypatch.setattr(utils, "_has_compared_versions", False)
    monkeypatch.setenv(SILENCER, silenced)
    fake_driver.on("cuDriverGetVersion", driverVersion=major * 1000 + 90)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        utils.warn_if_cuda_major_version_mismatch()
        utils.warn_if_cuda_major_version_mismatch()
    assert [(each.category, each.filename) for each in caught] == [(UserWarning, __file__)] * count


def test_nvvm_options():
    assert utils.check_nvvm_compiler_options([])
    assert utils.check_nvvm_compiler_options(["-arch=compute_80", "-opt=3"])
    assert not utils.check_nvvm_compiler_options(["-no-such-option"])


@pytest.mark.parametrize(
    ("setting", "expected"),
    [("1", True), ("yes", True), ("0", False), ("00", False), (" OFF ", False), ("", None)],
)
def test_an_environment_variable_as_a_switch(monkeypatch, setting, expected):
    monkeypatch.setenv("A_SWITCH", setting)
    for default in (True, False):
        assert utils.envvar_bool("A_SWITCH", default) is (default if expected is None else expected)
