"""The rule files that `--add` chooses among settle every function of their headers."""

import ast
import re
import zipfile

import pytest

from cuda_bindgen import cli, libraries, planner, resources
from support import run_python
from support.cache import CACHE, ROOT
from support.own_package import build
from support.wheels import NEWEST_RELEASE, environment_with

NAMES = list(planner.optional_libraries())
# What is left out has its reason in report.md. These are all the reasons.
REASONS = r"inline, and needs|variable number of arguments"
# The functions whose tensors all have a size, but for those that their arguments tell nothing of.
SIZED = r"^(cublas|cusolver|curand|nccl)|^cusparse.*(g[tp]sv|sort|Csr2csc|coo|csri\w+02)"
UNSIZED = r"p?[bB]uffer|mantissaBitCount"


@pytest.mark.parametrize(
    "release",
    [
        None,
        *(pytest.param(each, marks=pytest.mark.large) for each in ("12.6", "12.9", NEWEST_RELEASE)),
    ],
)
def test_every_function_is_decided(release):
    plans = libraries.plan_toolkit(release, added=NAMES).plans
    added = [plan for plan in plans if plan["library"]["name"] in NAMES]
    assert len(added) == 8
    assert [each["subject"] for plan in added for each in plan["undecided"]] == []
    left_out = [each for plan in added for each in plan["unbound"]]
    assert [each for each in left_out if not re.search(REASONS, each["reason"])] == []
    assert [
        (function["name"], each["name"])
        for plan in added
        for function in plan["api"]["functions"]
        if re.search(SIZED, function["name"]) and "bufferSize" not in function["name"]
        for each in function["parameters"]
        if each["role"] == "tensor"
        and not each["count"]
        and not re.fullmatch(UNSIZED, each["name"])
    ] == []


def test_the_rule_files_are_short():
    files = resources.OPTIONAL_LIBRARIES.rglob("*.toml")
    assert sum(len(file.read_text().splitlines()) for file in files) < 150 * len(NAMES)


def test_a_shipped_rule_file_serves_a_package_of_one_s_own(tmp_path):
    rules = ROOT / "examples" / "libraries" / "my_curand.toml"
    assert cli.main(["generate", "--strict", "--rules", str(rules), "--out", str(tmp_path)]) == 0
    stub = ast.parse((tmp_path / "my_curand/checked/curand.pyi").read_text())
    assert "curandGenerateNormal" in {getattr(node, "name", "") for node in stub.body}
    assert re.search(
        r'\ncurand = \["cuda-toolkit\[curand\]', (tmp_path / "pyproject.toml").read_text()
    )


_ALL_IMPORT = """
    import importlib, sys
    for name in sys.argv[1:]:
        importlib.import_module(f"cuda.bindings.cy{name}")
    from cuda.bindings.checked import cublas, cublasLt as lt, cufft, curand, cusolverDn, cusparse
    from cuda.bindings.checked import nccl, nvtx
    import numpy

    versions = [cublas.cublasGetProperty(0), lt.cublasLtGetProperty(0), cufft.cufftGetProperty(0)]
    versions += [cusolverDn.cusolverGetProperty(0), cusparse.cusparseGetProperty(0)]
    assert all(10 < each < 20 for each in versions) and nccl.ncclGetVersion() > 20000
    nvtx.nvtxMarkA("here")

    layout = lt.cublasLtMatrixLayoutCreate(lt.cudaDataType.CUDA_R_16F, 3, 4, 5)
    attribute = lt.cublasLtMatrixLayoutAttribute_t
    lt.cublasLtMatrixLayoutSetAttribute(layout, attribute.CUBLASLT_MATRIX_LAYOUT_LD, 2**40)
    for member in attribute:
        print(lt.cublasLtMatrixLayoutGetAttribute(layout, member), end=" ")

    numbers = numpy.empty(100_000, "f4")
    generator = curand.curandCreateGeneratorHost(curand.curandRngType_t.CURAND_RNG_PSEUDO_DEFAULT)
    curand.curandGenerateNormal(generator, numbers, len(numbers), 5.0, 2.0)
    print(f"\\nmean {numbers.mean():.1f}")
"""


@pytest.mark.large
@pytest.mark.parametrize("release", ["12.9", NEWEST_RELEASE])
def test_all_build_and_find_the_libraries_of_their_extras(release):
    work = CACHE / f"libraries-{release}"
    build(work, "--strict", "--toolkit", release, *(f"--add={name}" for name in NAMES))
    (wheel,) = (work / "dist").glob("*.whl")
    assert {f"cuda/bindings/cy{name}.pxd" for name in NAMES} <= set(
        zipfile.ZipFile(wheel).namelist()
    )
    python = environment_with(f"{wheel}[{','.join(NAMES)}]", "numpy")
    environment = {"PYTHONPATH": str(work / "site"), "LD_LIBRARY_PATH": None}
    attributes, mean = run_python(_ALL_IMPORT, *NAMES, python=python, env=environment).splitlines()
    assert f" 3 4 {2**40} " in attributes
    assert mean == "mean 5.0"
