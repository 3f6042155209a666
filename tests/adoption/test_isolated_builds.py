"""The recipes in docs/wheels.md give our wheel to isolated builds, with the newest pip and uv."""

import os
import re
import shutil
import sys

import pytest
from cuda.bindings import __version__

from fakes.build import build_driver
from support import run_python
from support.cache import ROOT
from support.interpreters import run
from support.toolkit import include_folders
from support.wheels import default_wheel, environment_with

PROJECT = """
[build-system]
requires = ["cuda-bindings"]
build-backend = "backend"
backend-path = ["."]
"""

# In place of compiling against the bindings, it notes whose they are.
BACKEND = """
import zipfile
import cuda.bindings

def build_wheel(folder, config_settings=None, metadata_directory=None):
    name = "probe-1-py3-none-any.whl"
    metadata = "Metadata-Version: 2.1\\nName: probe\\nVersion: 1\\nRequires-Dist: cuda-bindings\\n"
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        wheel.writestr("probe.py", f"built_on_ours = {hasattr(cuda.bindings, '__generator__')}")
        wheel.writestr("probe-1.dist-info/METADATA", metadata)
        wheel.writestr("probe-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("probe-1.dist-info/RECORD", "")
    return name
"""

REPORT = "import probe, cuda.bindings as b; print(probe.built_on_ours, hasattr(b, '__generator__'))"


WAIT = """
    import sys, streams
    from cuda.bindings import __generator__, driver
    from fakes import Fake

    with Fake(sys.argv[1]) as fake:
        streams.wait(driver.CUstream(7))
        print([(call.symbol, int(call["hStream"])) for call in fake.calls])
"""


@pytest.fixture
def folder(tmp_path):
    """A checkout with our wheel in `dist`."""
    (dist := tmp_path / "my work" / "dist").mkdir(parents=True)
    shutil.copy(default_wheel(), dist)
    return dist.parent


def at_hand(text):
    return re.sub(r"(?<=cuda-bindings==)[\d.]+", __version__, text)


def recipe():
    """The page's own commands."""
    page = (ROOT / "docs" / "wheels.md").read_text()
    (script,) = re.findall(r"```sh\n([^`]*BUILD_CONSTRAINT[^`]*)```", page)
    return at_hand(script)


def install(installer, script, folder, project, **variables):
    """Gives the Python of a new environment that has the project."""
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    python = folder / "venv" / "bin" / "python"
    program, *words = {
        "pip": ["pip", "--python", python, "install", project],
        "uv": ["uv", "pip", "install", "-p", python, project],
        "uv sync": ["uv", "sync", "-p", python, "--project", project],
    }[installer]
    program = environment_with("pip", "uv").with_name(program)
    variables["PIP_COMPILE"] = "0"  # Bytecode of the build tools would take most of the time.
    variables |= {"PWD": str(folder), "UV_PROJECT_ENVIRONMENT": str(folder / "venv")}
    shell = ["bash", "-ec", f'{script}\nexec "$@"', "-", program, *words]
    run(*shell, cwd=folder, env=os.environ | variables)
    return python


def install_probe(installer, script, folder):
    (folder / "probe").mkdir()
    (folder / "probe" / "pyproject.toml").write_text(PROJECT)
    (folder / "probe" / "backend.py").write_text(BACKEND)
    return run(install(installer, script, folder, "./probe"), "-c", REPORT).split()


@pytest.mark.parametrize("installer", ["pip", "uv sync"])
def test_the_example_project_builds_against_our_wheel(installer, folder, toolkit):
    """It cimports a handle class, so it would not import if it were built against NVIDIA's."""
    example = "examples/cython_project"
    settings = shutil.copytree(ROOT / example, folder / example) / "pyproject.toml"
    settings.write_text(at_hand(settings.read_text()))
    headers = os.pathsep.join(map(str, include_folders(toolkit)))
    script = recipe() if installer == "pip" else ""
    python = install(installer, script, folder, f"./{example}", CPATH=headers, CFLAGS="-O0")
    calls = run_python(WAIT, build_driver(toolkit), python=python)
    assert calls == "[('cuStreamSynchronize', 7)]\n"


def test_the_recipe_reaches_the_build_and_the_environment_of_uv_pip(folder):
    assert install_probe("uv", recipe(), folder) == ["True", "True"]


@pytest.mark.large
@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_without_it_the_build_gets_nvidias_package(installer, folder):
    assert install_probe(installer, "", folder) == ["False", "False"]
