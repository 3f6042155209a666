"""The tree for Windows has that system's layouts. tests/test_windows.py builds and runs it."""

import re
import shutil
import sys

import pytest

from cuda_bindgen import cli, machines, toolkit
from cuda_bindgen.libraries import plan_toolkit
from generator.invented import make_toolkit
from support.cache import ROOT
from support.interpreters import run

COMPILER = f"{machines.triple(machines.WINDOWS)}-g++-posix"
FLAGS = ["-std=c++20", "-fsyntax-only", "-w"]

pytestmark = pytest.mark.skipif(not shutil.which(COMPILER), reason=f"there is no {COMPILER}")


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows") / "tree"
    generate = [sys.executable, "-m", "cuda_bindgen", "generate", "--strict"]
    run(*generate, "--target", "windows", "--out", folder)
    return folder


@pytest.fixture(scope="module")
def check_layouts(tree):
    found = plan_toolkit(toolkit.DEFAULT_VERSION, machine=machines.WINDOWS).toolkit

    def check(compiler, library):
        folders = [tree / "headers" / library, tree / "stand_ins", *found.include_folders]
        source = tree / "src" / library / "assertions.hpp"
        run(compiler, *FLAGS, *(f"-I{each}" for each in folders), "-xc++", source)

    return check


def test_the_compiler_for_windows_agrees_with_every_layout_and_prototype(tree, check_layouts):
    libraries = sorted(file.parent.name for file in tree.glob("src/*/assertions.hpp"))
    assert {"driver", "runtime", "nvml", "nvrtc"} <= set(libraries) and "cufile" not in libraries
    for library in libraries:
        check_layouts(COMPILER, library)


def test_a_long_has_four_bytes(tree, check_layouts):
    assertions = (tree / "src" / "runtime" / "assertions.hpp").read_text()
    assert "sizeof(type_cudaPointerAttributes) == 56 " in assertions
    with pytest.raises(AssertionError, match="type_cudaPointerAttributes"):
        check_layouts("c++", "runtime")


def test_the_system_s_calls_compile(tree):
    runtime = tree / "support" / "runtime"
    run(COMPILER, *FLAGS, "-D_UCRT", f"-I{runtime}", runtime / "os" / "windows.cpp")


def test_its_own_python_is_typed_for_windows(tree):
    options = ["--strict", "--platform=win32", "--follow-imports=silent", "--no-site-packages"]
    module = "cuda.bindings._internal._system"
    run(sys.executable, "-m", "mypy", *options, "--module", module, cwd=tree)


def test_it_opens_dlls_and_depends_on_cudart_s_wheel(tree):
    assert '"cudart64_13.dll"' in (tree / "src" / "runtime" / "loader.cpp").read_text()
    project = (tree / "pyproject.toml").read_text()
    assert re.search(r'^dependencies = .*"nvidia-cuda-runtime==13\.\*"', project, re.MULTILINE)


def test_it_has_the_names_that_only_the_headers_for_linux_declare(tree):
    assert "def cuEGLStreamConsumerConnect(" in (tree / "cuda/bindings/driver.pyi").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["generate", "--cudart=static"], "--cudart static is for Linux"),
        (["generate", "--rules", ROOT / "examples/libraries/nvptxcompiler.toml"], "needs a 'dll'"),
        (["generate", "--add=nccl"], "NVIDIA has no nccl for Windows"),
        (["build"], "micromamba create -p winpy"),
    ],
)
def test_what_windows_lacks_is_named(options, message, tmp_path, capsys):
    options = [*options, "--target=windows", "--toolkit", make_toolkit(tmp_path / "kit")]
    assert cli.main([*map(str, options), f"--out={tmp_path / 'out'}"]) == 2
    assert message in capsys.readouterr().err


def test_a_missing_compiler_is_named(tmp_path, capsys, monkeypatch):
    for name in ("include/Python.h", "libs/python312.lib"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    monkeypatch.setenv("CXX", "c++")
    command = ["build", "--target=windows", f"--target-python={tmp_path}"]
    assert cli.main(command) == 2
    assert "unset that and install g++-mingw-w64-x86-64-posix" in capsys.readouterr().err
    monkeypatch.delenv("CXX")
    monkeypatch.setenv("PATH", "")
    assert cli.main(command) == 2
    assert "Install g++-mingw-w64-x86-64-posix" in capsys.readouterr().err


def test_a_second_python_is_not_passed_over(capsys):
    assert cli.main(["build", "--target=windows", "--python=one", "--python=two"]) == 2
    assert "takes one --python" in capsys.readouterr().err
