"""The recipe in docs/wheels.md gives our wheel to isolated builds, with the newest pip and uv."""

import os
import re
import shutil
import sys

import pytest
from cuda.bindings import __version__

from support.cache import ROOT
from support.interpreters import run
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


def recipe():
    """The page's own commands, for the version that is at hand."""
    page = (ROOT / "docs" / "wheels.md").read_text()
    (script,) = re.findall(r"```sh\n([^`]*BUILD_CONSTRAINT[^`]*)```", page)
    return re.sub(r"(?<=cuda-bindings==)[\d.]+", __version__, script)


def install_probe(installer, script, folder):
    for name in ("dist", "probe"):
        (folder / name).mkdir()
    shutil.copy(default_wheel(), folder / "dist")
    (folder / "probe" / "pyproject.toml").write_text(PROJECT)
    (folder / "probe" / "backend.py").write_text(BACKEND)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    python = folder / "venv" / "bin" / "python"
    program = environment_with("pip", "uv").with_name(installer)
    words = (
        ["--python", python, "install"] if installer == "pip" else ["pip", "install", "-p", python]
    )
    shell = ["bash", "-ec", f'{script}\nexec "$@"', "-", program, *words, "./probe"]
    run(*shell, cwd=folder, env=os.environ | {"PWD": str(folder)})
    return run(python, "-c", REPORT).split()


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_the_recipe_reaches_the_build_and_the_environment(installer, tmp_path):
    assert install_probe(installer, recipe(), tmp_path) == ["True", "True"]


@pytest.mark.large
@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_without_it_the_build_gets_nvidias_package(installer, tmp_path):
    assert install_probe(installer, "", tmp_path) == ["False", "False"]
