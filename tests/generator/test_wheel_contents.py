"""The wheel in dist/ is fit to ship."""

import re
import stat
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from support import run_python
from support.cache import ROOT
from support.interpreters import run
from support.wheels import default_wheel

SYSTEM_LIBRARY = r"(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)|ld-linux[\w-]*)\.so\.\d+"


@pytest.fixture(scope="module")
def wheel():
    return default_wheel()


@pytest.fixture(scope="module")
def files(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.fixture(scope="module")
def modules(files):
    found = [path for path in files if path.read_bytes().startswith(b"\x7fELF")]
    assert len(found) >= 15
    return found


def test_it_holds_only_plain_files_and_leaves_the_namespace_open(wheel):
    with zipfile.ZipFile(wheel) as archive:
        entries = archive.infolist()
    assert not [each for each in entries if stat.S_ISLNK(each.external_attr >> 16)]
    names = [each.filename for each in entries]
    closes_namespace = r"^cuda/(__init__\.pyi?$|pathfinder)|\.pyc$"
    assert not [name for name in names if re.search(closes_namespace, name)]


def test_no_file_has_a_path_of_this_machine(files, toolkit):
    places = {ROOT, toolkit, toolkit.resolve(), Path.home(), sysconfig.get_path("include")}
    pattern = re.compile(b"|".join(re.escape(f"{place}/".encode()) for place in places))
    # The static cudart names places of its own, such as the toolkit's usual one.
    archives = [path.read_bytes() for path in toolkit.glob("**/libcudart_static.a")]
    for path in files:
        for found in set(pattern.findall(path.read_bytes())):
            assert path.name.startswith("runtime.") and any(found in each for each in archives)


def test_modules_link_only_the_system_and_have_no_search_path(modules):
    for module in modules:
        dynamic = run("readelf", "--dynamic", module)
        assert "RPATH" not in dynamic and "RUNPATH" not in dynamic
        needed = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
        assert needed and all(re.fullmatch(SYSTEM_LIBRARY, name) for name in needed), needed


def test_modules_export_only_their_init(modules):
    for module in modules:
        symbols = run("nm", "--dynamic", "--defined-only", module).splitlines()
        assert [line.split()[-1] for line in symbols] == [f"PyInit_{module.name.split('.')[0]}"]


def test_it_is_manylinux_with_nothing_added(wheel):
    assert "-manylinux" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if ".libs/" in name]


@pytest.mark.large
def test_the_extra_brings_libraries_that_are_found(wheel, tmp_path):
    python = tmp_path / "bin" / "python"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path)
    run(sys.executable, "-m", "pip", "--python", python, "install", f"{wheel}[all]")
    code = """
        import runpy, sys
        from cuda.bindings import utils

        runpy.run_path(sys.argv[1], run_name="__main__")
        runpy.run_module("cuda.bindings", run_name="__main__")
        print("libdevice:", utils.find_bitcode_lib("device"))
    """
    bare = dict.fromkeys(["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "LD_LIBRARY_PATH"])
    out = run_python(code, ROOT / "examples/compile_without_gpu.py", python=python, env=bare)
    for name in ("nvrtc", "nvjitlink", "nvvm", "libdevice"):
        assert re.search(rf"^{name}: +{re.escape(str(tmp_path))}/.*/nvidia/", out, re.MULTILINE)
