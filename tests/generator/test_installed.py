"""The generator works away from its checkout, and its tree builds without the generator."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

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


@pytest.fixture(scope="module")
def packaged(tmp_path_factory):
    """The tool's own wheel, which `./dev package` builds from its sdist."""
    folder = tmp_path_factory.mktemp("package")
    run(ROOT / "dev", "package", "--out", folder, env=CLEAN)
    assert len(list(folder.glob("cuda_bindgen-*.tar.gz"))) == 1
    [wheel] = folder.glob("cuda_bindgen-*-manylinux*.whl")
    return wheel


def test_the_tools_wheel_holds_libclang_and_the_licences(packaged, tmp_path):
    zipfile.ZipFile(packaged).extractall(tmp_path)
    loaded = re.findall(r"=> (\S+)", run("ldd", *tmp_path.rglob("cuda-bindgen-plan")))
    outside = {Path(each).name.split(".")[0] for each in loaded if str(tmp_path) not in each}
    assert outside <= {"libc", "libm", "libgcc_s", "libstdc++", "libz"}
    notices = [each.name for each in tmp_path.glob("*.dist-info/licenses/bundled/*.txt")]
    bundled = [each.name.lower()[:5] for each in tmp_path.glob("*.libs/*")]  # As packages start.
    for part in ("libclang", "libtomlplusplus", "nlohmann-json", *bundled):
        assert any(name.startswith(part) for name in notices), part


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_generator_builds_a_working_package(origin, tmp_path, request):
    programs = make_environment(tmp_path / "environment")
    if origin == "wheel":
        requirement = request.getfixturevalue("packaged")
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
