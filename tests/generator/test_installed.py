"""The generator works away from its checkout, and its tree builds without the generator."""

import os
import subprocess
import sys

import pytest

from support import run_python
from support.cache import ROOT
from support.interpreters import run

pytestmark = pytest.mark.large

CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def make_environment(folder):
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def check_package(programs, wheels):
    [wheel] = wheels.glob("cuda_bindings-*.whl")
    run(programs / "pip", "install", wheel, env=CLEAN)
    code = """
        from cuda.bindings import cydriver, cynvrtc, driver, nvrtc, runtime
        print(driver.__file__, int(driver.CUdeviceptr(7)), runtime.dim3(x=3).x)
    """
    place, *values = run_python(code, python=programs / "python").rsplit(maxsplit=2)
    assert place.startswith(str(programs.parent))
    assert values == ["7", "3"]
    output = run(programs / "python", ROOT / "examples" / "compile_without_gpu.py", env=CLEAN)
    assert "compiled a kernel" in output


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_generator_builds_a_working_package(origin, tmp_path):
    programs = make_environment(tmp_path / "environment")
    if origin == "wheel":
        run(programs / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT, env=CLEAN)
        [requirement] = tmp_path.glob("cuda_bindgen-*.whl")
    else:
        head = subprocess.run(["git", "rev-parse", "HEAD"], cwd=ROOT, capture_output=True)
        if head.returncode != 0:
            pytest.skip("this is no git checkout")
        requirement = f"git+{ROOT.as_uri()}@{head.stdout.decode().strip()}"
    run(programs / "pip", "install", requirement, env=CLEAN)
    work = tmp_path / "my project"
    work.mkdir()
    run(programs / "cuda-bindgen", "build", cwd=work, env=CLEAN)
    check_package(programs, work / "dist")


def test_the_tree_builds_with_pip_and_cuda_home_alone(toolkit, tmp_path):
    home = next(each for each in (toolkit, *toolkit.glob("cu*")) if (each / "include").is_dir())
    source = tmp_path / "the source"
    run(sys.executable, "-m", "cuda_bindgen", "generate", "--toolkit", home, "--out", source)
    programs = make_environment(tmp_path / "environment")
    environment = {**CLEAN, "CUDA_HOME": str(home)}
    run(programs / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source, env=environment)
    check_package(programs, tmp_path)
