"""The order of the places in which a library is sought, and what is loaded with it."""

import platform

import pytest
from cuda.bindings._version import __version_tuple__

from fakes.headers import CC
from support import run_python
from support.interpreters import run

MAJOR = __version_tuple__[0]
WHEEL = "nvidia/nvjitlink/lib" if MAJOR == 12 else f"nvidia/cu{MAJOR}/lib"
CUDLA = "int cudlaGetVersion(long* version) {{ *version = {}; return 0; }}"
NO_PLACES = dict.fromkeys(["CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX"])


def cudla_version(before="", **places):
    code = f"import os, sys\n{before}\nfrom cuda.bindings import cudla; print(cudla.get_version())"
    return int(run_python(code, env=NO_PLACES | {key: str(each) for key, each in places.items()}))


@pytest.fixture
def prefixes(make_library, tmp_path):
    """Three that have cuDLA, which is nowhere else on an x86-64 machine."""
    for version in range(3):
        make_library(f"{version}/lib/libcudla.so.1", CUDLA.format(version))
    return [tmp_path / str(version) for version in range(3)]


def test_conda_comes_before_cuda_path_and_that_before_cuda_home(prefixes):
    conda, path, home = prefixes
    assert cudla_version(CUDA_HOME=home) == 2
    assert cudla_version(CUDA_HOME=home, CUDA_PATH=path) == 1
    assert cudla_version(CUDA_HOME=home, CUDA_PATH=path, CONDA_PREFIX=conda) == 0


@pytest.mark.skipif(platform.machine() != "x86_64", reason="an Arm machine may have cuDLA")
def test_the_advice_for_a_missing_cudla_says_that_its_wheel_is_for_arm():
    code = "from cuda.bindings import cudla\n"
    code += "try: cudla.get_version()\nexcept RuntimeError as error: print(error)"
    assert "on Arm the wheels of" in run_python(code, env=NO_PLACES)


def test_this_python_s_conda_environment_need_not_be_activated(prefixes):
    own, other, _ = prefixes
    before = f"sys.prefix = {str(own)!r}"
    assert cudla_version(before, CUDA_PATH=other) == 1
    (own / "conda-meta").mkdir()
    assert cudla_version(before, CUDA_PATH=other) == 0


def test_the_working_folder_may_be_gone(prefixes, tmp_path):
    gone = str(tmp_path / "gone")
    before = f"os.mkdir({gone!r}); os.chdir({gone!r}); os.rmdir({gone!r}); sys.path += ['', 'a']"
    assert cudla_version(before, CONDA_PREFIX="relative", CUDA_PATH=prefixes[1]) == 1


def test_nvml_comes_from_the_system_alone(make_library, tmp_path):
    source = "int nvmlDeviceGetCount_v2(int* count) {{ *count = {}; return 0; }}"
    for count, folder in enumerate(["system", "conda/lib", WHEEL]):
        make_library(f"{folder}/libnvidia-ml.so.1", source.format(count))
    env = {"LD_LIBRARY_PATH": "system", "CONDA_PREFIX": "conda", "PYTHONPATH": "."}
    code = "from cuda.bindings import nvml; print(nvml.device_get_count_v2())"
    assert run_python(code, env={key: str(tmp_path / each) for key, each in env.items()}) == "0\n"


@pytest.mark.parametrize("home", [WHEEL, "store [1]"])
def test_a_library_gets_its_own_siblings_also_behind_a_link(make_library, tmp_path, home):
    sibling = make_library(f"{home}/libsibling.so.1", "int sibling() { return 77; }")
    make_library("system/libsibling.so.1", "int sibling() { return 1; }")
    real = sibling.with_name(f"libnvJitLink.so.{MAJOR}")
    source = "int sibling(); int nvJitLinkVersion(int* a, int* b) { *b = sibling(); return 0; }"
    flags = ["-shared", "-fPIC", "-Wl,--enable-new-dtags,-rpath,$ORIGIN"]
    run(CC, *flags, "-xc", "-", "-xnone", sibling, "-o", real, input=source)
    if home != WHEEL:
        (tmp_path / WHEEL).mkdir(parents=True)
        (tmp_path / WHEEL / real.name).symlink_to(real)
    code = "from cuda.bindings import nvjitlink; print(nvjitlink.version()[1])"
    env = {"PYTHONPATH": str(tmp_path), "LD_LIBRARY_PATH": str(tmp_path / "system")}
    assert run_python(code, env=env) == "77\n"


def test_a_companion_is_found_beside_the_real_file(make_library, tmp_path):
    real = make_library(f"store [1]/libnvrtc.so.{MAJOR}", "int nvrtcVersion() { return 0; }")
    companion = make_library(f"store [1]/libnvrtc-builtins.so.{MAJOR}.9", "")
    (tmp_path / real.name).symlink_to(real)
    code = f"""
        import ctypes
        from cuda.bindings import nvrtc

        ctypes.CDLL({str(tmp_path / real.name)!r}), nvrtc.nvrtcVersion()
        print(open("/proc/self/maps").read())
    """
    assert str(companion) in run_python(code)
