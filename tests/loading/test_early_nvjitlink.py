"""Bindings for CUDA 12.9 with the real nvJitLink of 12.0, which has only versioned symbols."""

import shutil
import sys

import pytest

from support import run_python
from support.interpreters import run

LINK = """
    from cuda.bindings import nvjitlink
    from cuda.bindings._internal.utils import FunctionNotFoundError

    ptx = b".version 8.0\\n.target sm_80\\n.address_size 64\\n.visible .entry idle() { ret; }\\n\\0"
    handle = nvjitlink.create(1, ["-arch=sm_80"])
    nvjitlink.add_data(handle, nvjitlink.InputType.PTX, ptx, len(ptx), "idle.ptx")
    nvjitlink.complete(handle)
    cubin = bytearray(nvjitlink.get_linked_cubin_size(handle))
    nvjitlink.get_linked_cubin(handle, cubin)
    nvjitlink.destroy(handle)
    assert cubin.startswith(b"\\x7fELF") and b"idle" in cubin
    try:
        nvjitlink.version()
    except FunctionNotFoundError as error:
        print(error)
"""


@pytest.mark.large
def test_it_links_and_lacks_only_the_later_function(site_with, tmp_path):
    from cuda_bindgen import planner, toolkit

    source, objects = tmp_path / "source", tmp_path / "objects"
    generate = [sys.executable, "-m", "cuda_bindgen", "generate", "--cudart", "shared"]
    run(*generate, "--toolkit", "12.9", "--out", source)
    folders = toolkit.find_toolkit("12.9", planner.shipped_libraries()).include_folders
    includes = ";".join(map(str, folders))
    settings = [f"-DPython_EXECUTABLE={sys.executable}", f"-DCUDA_INCLUDE_DIRS={includes}"]
    run("cmake", "-S", source, "-B", objects, "-G", "Ninja", *settings)
    run("cmake", "--build", objects, "--target", "python_nvjitlink", "loader_nvjitlink")
    shutil.copytree(objects / "cuda", source / "cuda", dirs_exist_ok=True)
    site = site_with("nvidia-nvjitlink-cu12==12.0.76")
    assert "no function nvJitLinkVersion" in run_python(
        LINK, env={"PYTHONPATH": f"{source}:{site}"}
    )
