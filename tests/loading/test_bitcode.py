"""utils.find_bitcode_lib, on invented installations and on the real libraries."""

import sys
from pathlib import Path

import pytest
from cuda.bindings import nvvm
from cuda.bindings.utils import find_bitcode_lib

NVSHMEM = "nvidia/nvshmem/lib/libnvshmem_device"

KERNEL = """
target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
declare float @__nv_expf(float)
define void @grow(float* %place) {{
  %old = load float, float* %place
  %new = call float @__nv_expf(float %old)
  store float %new, float* %place
  ret void
}}
!nvvm.annotations = !{{!0}}
!0 = !{{void (float*)* @grow, !"kernel", i32 1}}
!nvvmir.version = !{{!1}}
!1 = !{{i32 {}, i32 {}}}
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))
    monkeypatch.setenv("CUDA_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CUDA_PATH", raising=False)

    def touch(name):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
        return str(tmp_path / name)

    return touch


def test_libnvvm_links_libdevice():
    program = nvvm.create_program()
    source = KERNEL.format(*nvvm.ir_version()).encode()
    nvvm.add_module_to_program(program, source, len(source), "grow.ll")
    library = Path(find_bitcode_lib("device")).read_bytes()
    nvvm.lazy_add_module_to_program(program, library, len(library), "libdevice")
    nvvm.compile_program(program, 1, ["-arch=compute_80"])
    ptx = bytearray(nvvm.get_compiled_result_size(program))
    nvvm.get_compiled_result(program, ptx)
    nvvm.destroy_program(program)
    assert b"ex2.approx" in ptx
    assert b".extern" not in ptx
    assert find_bitcode_lib("device", "sm90") == find_bitcode_lib("device")


def test_wheels_come_before_conda_and_conda_before_cuda_home(install):
    for folder in ("home/lib64", "conda/lib", "nvidia/nccl/lib"):
        path = install(f"{folder}/libnccl_device.bc")
        assert find_bitcode_lib("nccl_device") == find_bitcode_lib("nccl_device", "sm90") == path


@pytest.mark.parametrize("mark", ["sm", "sm_"])
def test_another_architecture_is_never_returned(install, tmp_path, mark):
    files = {f"sm{n}": install(f"{NVSHMEM}_{mark}{n}.bc") for n in ("100", "90", "90a")}
    install(f"{NVSHMEM}.bc")
    install("conda/lib/libnvshmem_device.bc")
    assert {arch: find_bitcode_lib("nvshmem_device", arch) for arch in files} == files
    for arch in (None, "sm10", "sm100a", "sm80"):
        with pytest.raises(RuntimeError, match="present: sm90, sm90a, sm100") as error:
            find_bitcode_lib("nvshmem_device", arch)
        assert str(tmp_path / "nvidia/nvshmem/lib") in str(error.value)


def test_a_miss_lists_the_places(install, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [each for each in sys.path if "site-packages" not in each])
    monkeypatch.setitem(sys.modules, "cuda.pathfinder", None)
    with pytest.raises(RuntimeError, match="present: none") as error:
        find_bitcode_lib("nvshmem_device", "sm90")
    assert f"{tmp_path}/conda/lib\n" in str(error.value)
    assert f"{tmp_path}/home/lib\n" in str(error.value)
    monkeypatch.setattr(sys, "path", [])
    for variable in ("CONDA_PREFIX", "CUDA_HOME"):
        monkeypatch.delenv(variable)
    for prefix in ("prefix", "base_prefix"):  # They may be a conda environment.
        monkeypatch.setattr(sys, prefix, str(tmp_path))
    with pytest.raises(RuntimeError, match="Install its wheel, or set CUDA_HOME"):
        find_bitcode_lib("device")


@pytest.mark.parametrize(
    "arch", ["", "90", 90, b"sm90", "sm_90", "SM90", "sm90\n", "sm90aa", "sm*", "sm\u0669\u0660"]
)
def test_a_malformed_architecture_is_refused(arch):
    with pytest.raises(ValueError, match="sm90a"):
        find_bitcode_lib("device", arch)


def test_an_unknown_name_lists_the_known():
    with pytest.raises(ValueError, match="nccl_device, nvshmem_device"):
        find_bitcode_lib("libdevice")


@pytest.mark.large
@pytest.mark.parametrize(
    ("release", "ending"), [("3.6.5", ""), ("3.7.0", "_sm_90"), ("3.9.1", "_sm_90")]
)
def test_real_nvshmem(site_with, monkeypatch, release, ending):
    site = site_with(f"nvidia-nvshmem-cu13=={release}")
    monkeypatch.syspath_prepend(site)
    path = Path(find_bitcode_lib("nvshmem_device", "sm90"))
    assert path == site / f"{NVSHMEM}{ending}.bc"
    assert path.read_bytes()[:4] in (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
