"""Libraries that are older than the bindings, of another major version, broken or absent."""

import os
import re
import sys

import pytest
from cuda.bindings._version import __legacy_stage__, __version__, __version_tuple__

from fakes.build import build_driver, environment
from support import run_python
from support.interpreters import run

MAJOR = __version_tuple__[0]
OTHER = 12 if MAJOR != 12 else 13
NVRTC = f"libnvrtc.so.{MAJOR}"
VERSION = "int {}(int* major, int* minor) {{ *major = {}; *minor = 77; return 0; }}"

ATTEMPT = """
import ctypes, warnings
from cuda.bindings import driver, nvjitlink, nvrtc, nvvm

def attempt(function, *arguments):
    try:
        print(function(*arguments))
    except RuntimeError as error:
        print(type(error).__name__, error)
"""


def in_wheel(major, component, file):
    return f"nvidia/{component if major == 12 else f'cu{major}'}/lib/{file}"


def attempts(code, site=None, **env):
    return run_python(ATTEMPT + code, env={"PYTHONPATH": site and str(site), **env}).splitlines()


def test_only_the_call_of_a_missing_symbol_fails(toolkit):
    old = environment(build_driver(toolkit, without=["cuMemAlloc"]))
    code = "for _ in range(2): attempt(driver.cuMemAlloc, 1); print(driver.cuInit(0)[0].name)"
    missing, other, *again = attempts(code, **old)
    assert re.match("FunctionNotFoundError .*cuMemAlloc_v2.*NVIDIA driver", missing)
    assert other == "CUDA_SUCCESS"
    assert again == [missing, other]


def test_nvjitlink_with_only_versioned_symbols(make_library, tmp_path):
    source = f"int __nvJitLinkCreate_{MAJOR}_0(long* handle) {{ *handle = 42; return 0; }}"
    make_library(in_wheel(MAJOR, "nvjitlink", f"libnvJitLink.so.{MAJOR}"), source)
    made, missing = attempts(
        "attempt(nvjitlink.create, 0, []); attempt(nvjitlink.version)", tmp_path
    )
    assert made == "42"
    assert re.match("FunctionNotFoundError .*nvJitLinkVersion", missing)


def test_the_right_major_is_chosen_and_the_other_stays_unloaded(make_library, tmp_path):
    for site, major in (("first", OTHER), ("second", MAJOR)):
        nvrtc = in_wheel(major, "cuda_nvrtc", f"libnvrtc.so.{major}")
        make_library(f"{site}/{nvrtc}", VERSION.format("nvrtcVersion", major))
        nvvm = "nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so"
        nvvm = nvvm if major == 12 else in_wheel(major, "", "libnvvm.so.4")
        make_library(f"{site}/{nvvm}", VERSION.format("nvvmVersion", major), "libnvvm.so.4")
    code = "print(nvrtc.nvrtcVersion()[1:], nvvm.version()); print(open('/proc/self/maps').read())"
    versions, *maps = attempts(code, f"{tmp_path}/first:{tmp_path}/second")
    assert versions == f"({MAJOR}, 77) ({MAJOR}, 77)"
    assert f"{tmp_path}/first" not in "".join(maps)


def test_another_major_alone_is_an_error():
    code = "from cuda.bindings._internal._search import load\n"
    code += "from ctypes import CDLL\n"
    [error] = attempts(code + "attempt(load, CDLL, [], 'NVRTC', 'libnvrtc.so.99', 'nvrtc', 'it')")
    assert re.match(f"DynamicLibNotFoundError .*so.99.*{NVRTC}.*another major version", error)


def test_a_link_does_not_disguise_another_major(make_library, tmp_path):
    name = in_wheel(MAJOR, "cuda_nvrtc", f"libnvrtc.so.{OTHER}")
    real = make_library(name, VERSION.format("nvrtcVersion", OTHER))
    real.with_name(NVRTC).symlink_to(real)
    first, second = attempts("for _ in range(2): attempt(nvrtc.nvrtcVersion)", tmp_path)
    assert first == second
    assert f"is really libnvrtc.so.{OTHER}" in first


@pytest.mark.parametrize("kept", [0, 40, 5000])
def test_a_broken_library_takes_down_nothing_else(make_library, tmp_path, kept):
    path = make_library(in_wheel(MAJOR, "cuda_nvrtc", NVRTC), VERSION.format("nvrtcVersion", 1))
    whole = path.read_bytes()
    path.write_bytes(whole[:kept])
    path.with_name("whole").write_bytes(whole)
    code = f"""
attempt(nvrtc.nvrtcVersion)
print(nvjitlink.version()[0])
import os; os.replace({str(path.with_name("whole"))!r}, {str(path)!r})
print(nvrtc.nvrtcVersion()[1:])
"""
    error, other, mended = attempts(code, tmp_path)
    assert error.startswith("DynamicLibNotFoundError") and str(path) in error
    assert (other, mended) == (str(MAJOR), "(1, 77)")


def test_the_report_says_where_each_library_is_or_why_not(make_library, toolkit, tmp_path):
    broken = make_library(in_wheel(MAJOR, "cuda_nvrtc", NVRTC), "")
    broken.write_text("not a library")
    fake = build_driver(toolkit, without=["cuMemAlloc"])
    env = {**os.environ, **environment(fake), "PYTHONPATH": str(tmp_path)}
    lines = run(sys.executable, "-m", "cuda.bindings", env=env).splitlines()
    report = dict(re.split(r": +", line, maxsplit=1) for line in lines)
    assert report["cuda.bindings"].startswith(__version__)
    assert report["Legacy stage"] == __legacy_stage__
    assert report["nvrtc"].startswith("not loaded") and str(broken) in report["nvrtc"]
    assert "libnvvm.so" in report["nvvm"]
    place, found, wanted = re.match(r"(.*) \((\d+) of (\d+)", report["driver"]).groups()
    assert place == str(fake.resolve())
    assert 0 < int(found) < int(wanted)
