"""The wheel for Windows is cross-compiled, and passes the tests of the bindings under Wine."""

import re
import sys
import zipfile

import pytest

from support import wine
from support.cache import CACHE, ROOT, TESTS
from support.interpreters import run

pytestmark = pytest.mark.large

ON_FAKES = ["bindings", "checked", "debugging", "fakes", "nvml", "testing", "tma", "windows"]
ON_FAKES += ["loading/test_late_work.py", "safety/test_processes.py"]
PARITY = ["surface", "differential", "runtime_calls", "raising", "objects"]


@pytest.fixture(scope="module")
def python():
    return wine.our_python()


def run_tests(python, *arguments, **variables):
    command = [python, "-m", "pytest", "--large", "-q", "-p", "no:cacheprovider", *arguments]
    print(wine.run_wine(*command, **variables))


@pytest.mark.parametrize("tests", ON_FAKES)
def test_the_tests_on_fakes_pass(python, tests):
    run_tests(python, TESTS / tests)


@pytest.mark.parametrize("subject", PARITY)
def test_parity_holds(python, subject):
    tests, theirs = TESTS / "parity" / f"test_{subject}.py", wine.path(wine.nvidia_python())
    run_tests(python, tests, f"--nvidia-release={wine.REFERENCE}", NVIDIA_PYTHON=theirs)


def test_it_has_the_pxd_files_of_nvidia_s(python):
    ours, theirs = (
        {file.name for file in each.parents[1].glob("Lib/site-packages/cuda/bindings/*.pxd")}
        for each in (python, wine.nvidia_python())
    )
    assert "cydriver.pxd" in theirs
    assert theirs - ours == {"cufile.pxd", "cycufile.pxd"}  # NVIDIA has no module behind these.


def test_the_modules_need_only_python_and_its_c_runtime(tmp_path):
    zipfile.ZipFile(wine.build_wheel()).extractall(tmp_path)
    tables = run("x86_64-w64-mingw32-objdump", "--private-headers", *tmp_path.rglob("*.pyd"))
    needed = re.findall(r"DLL Name: (api-ms-win-crt|\S+)", tables)
    assert set(needed) == {"api-ms-win-crt", "KERNEL32.dll", "python312.dll"}


def test_pip_finds_every_requirement_met(python):
    assert "No broken requirements" in wine.run_wine(python, "-m", "pip", "check")


def test_the_benchmark_reports_each_call():
    output = run(sys.executable, ROOT / "benchmarks" / "windows.py", "--rounds=1")
    assert output.count("\n| cu") == 12 and "under Wine" in output


def test_a_package_of_one_s_own_works_alone_with_the_real_math_libraries():
    added = ["cublas", "cublasLt", "cufft", "cusolverDn", "cusparse", "nvtx"]
    options = ["--rules", ROOT / "examples" / "libraries" / "my_curand.toml"]
    wheel = wine.build_wheel(CACHE / "windows-own", [*options, *(f"--add={n}" for n in added)])
    python = wine.environment("own", f"{wheel}[all]")
    wine.install(python, "--force-reinstall", "--no-deps", wheel)
    code = """
import numpy
from my_curand.checked import cublas, cublasLt, cufft, curand, cusolverDn, cusparse, nvtx

numbers = numpy.empty(100_000, "f4")
generator = curand.curandCreateGeneratorHost(curand.curandRngType_t.CURAND_RNG_PSEUDO_DEFAULT)
curand.curandGenerateNormal(generator, numbers, len(numbers), 5.0, 2.0)
nvtx.nvtxMarkA("drawn")
print(f"{numbers.mean():.1f} {numbers.std():.1f}")
print(cublas.cublasGetProperty(0), cublasLt.cublasLtGetProperty(0), cufft.cufftGetProperty(0))
print(cusolverDn.cusolverGetProperty(0), cusparse.cusparseGetProperty(0))
"""
    assert wine.run_wine(python, "-c", code) == "5.0 2.0\n13 13 12\n12 12\n"
