"""A program that PyInstaller froze runs with no flags, since the wheel brings its own hook."""

import zipfile

import pytest

from fakes.build import build_driver, environment
from support.cache import ROOT
from support.interpreters import run
from support.wheels import default_wheel, environment_with, pip

# PyInstaller cannot see these imports, just as it cannot see those of a compiled extension.
PROGRAM = """
import importlib, importlib.metadata, sys
from cuda.bindings import driver

for name in sys.argv[1:]:
    dir(importlib.import_module(name))
print(driver.cuInit(0)[0].name, importlib.metadata.version("cuda-bindings"))
"""


def freeze(program, folder, *requirements):
    python = environment_with("pyinstaller", "cuda-pathfinder", *requirements)
    pip(python, "install", "--force-reinstall", "--no-deps", default_wheel())
    if requirements:  # The environment is cached, and the wheel may ask for more by now.
        pip(python, "install", *requirements)
    run(python, "-m", "PyInstaller", program, cwd=folder)
    return folder / "dist" / program.stem / program.stem


def test_every_module_is_there_and_the_driver_is_called(toolkit, tmp_path):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    frozen = freeze(program, tmp_path)
    files = zipfile.ZipFile(default_wheel()).namelist()
    modules = [name.partition(".")[0].replace("/", ".") for name in files if name.endswith(".so")]
    assert "cuda.bindings.cyruntime" in modules
    output = run(frozen, *modules, env=environment(build_driver(toolkit)))
    assert output.split() == ["CUDA_SUCCESS", default_wheel().name.split("-")[1]]


@pytest.mark.large
def test_it_takes_the_libraries_of_nvidias_wheels_along(tmp_path):
    example = (ROOT / "examples" / "compile_without_gpu.py").read_text()
    (program := tmp_path / "program.py").write_text(
        f"{example}print(open('/proc/self/maps').read())"
    )
    output = run(freeze(program, tmp_path, f"{default_wheel()}[all]"), env={})
    assert "compiled a kernel" in output
    assert list(tmp_path.glob("dist/**/nvidia/**/libcufile.so*")), "it comes through another extra"
    libraries = [line for line in output.splitlines() if "/libnv" in line]
    assert libraries and all(str(tmp_path) in line for line in libraries)
