"""The legacy names in extensions: built from source at each stage, or built long ago."""

import re
import sys

import pytest

from fakes.build import build_driver
from support.cache import TESTS, cached
from support.extensions import BuildError, build_extension
from support.interpreters import run

# Each form of cimport, and how it then spells a name of the module.
FORMS = {
    "from cuda cimport cnvrtc": "cnvrtc.",
    "from cuda cimport cnvrtc as compiler": "compiler.",
    "cimport cuda.cnvrtc": "cuda.cnvrtc.",
    "cimport cuda.cnvrtc as compiler": "compiler.",
    "from cuda.cnvrtc cimport nvrtcGetErrorString, NVRTC_SUCCESS": "",
    "from cuda.cnvrtc cimport *": "",
}

CLIENT = """
from cuda cimport ccuda, ccudart, cnvrtc

def call():
    cdef ccuda.CUdeviceptr address = 0
    with nogil:
        ccuda.cuMemAlloc(&address, 8)
    return (
        address,
        ccudart.cudaGetErrorName(ccudart.cudaError_t.cudaErrorInvalidValue),
        cnvrtc.nvrtcGetErrorString(cnvrtc.NVRTC_SUCCESS),
    )
"""


def check_client(installed, extension, toolkit):
    code = f"""
        import client
        from fakes import Fake

        with Fake("{build_driver(toolkit)}") as driver:
            driver.on("cuMemAlloc", dptr=64)
            assert client.call() == (64, b"cudaErrorInvalidValue", b"NVRTC_SUCCESS")
    """
    installed.run(code, "-W", "error", path=[extension.path.parent, TESTS])


@pytest.mark.parametrize("form", FORMS)
def test_each_form_warns_and_runs(installed, form):
    prefix = FORMS[form]
    text = f"{form}\nname = {prefix}nvrtcGetErrorString({prefix}NVRTC_SUCCESS)\n"
    built = build_extension("form", text, python=installed.python)
    assert built.log.count("warning: ") == 1
    assert "cuda.cnvrtc is deprecated and will be removed: use cuda.bindings.cynvrtc" in built.log
    code = "import form; assert form.name == b'NVRTC_SUCCESS'"
    installed.run(code, "-W", "error", path=[built.path.parent])


@pytest.mark.parametrize("language", ["c", "c++"])
def test_all_three_modules(installed, toolkit, language):
    built = build_extension("client", CLIENT, language, installed.python)
    assert built.log.count("warning: ") == 3
    check_client(installed, built, toolkit)


def test_handle_classes_and_python_import_of_the_same_name(installed):
    text = "from cuda.nvrtc cimport nvrtcProgram\nfrom cuda import nvrtc\n"
    text += "cdef nvrtcProgram program = nvrtc.nvrtcProgram(5)\nvalue = <size_t>program._pvt_ptr[0]"
    built = build_extension("classes", text, python=installed.python)
    assert "cuda.nvrtc is deprecated" in built.log
    installed.run("import classes; assert classes.value == 5", path=[built.path.parent])


@pytest.mark.parametrize("stage", ["removed"])
def test_removed_names_do_not_compile(installed):
    with pytest.raises(BuildError, match=r"cuda/cnvrtc\.pxd' not found"):
        build_extension("form", "cimport cuda.cnvrtc\n", python=installed.python)


@pytest.fixture(scope="module")
def old_python():
    """Has cuda-python 12.5, whose modules lie straight in `cuda`."""
    if sys.version_info >= (3, 13):
        pytest.skip("cuda-python 12.5 has no wheel for this Python")

    def install(folder):
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python"]
        run(*pip, "install", "--only-binary=:all:", "cuda-python==12.5.0")

    return cached("cuda-python-12.5", [sys.version, sys.base_prefix], install) / "bin" / "python"


@pytest.mark.large
def test_extension_built_against_the_old_layout_runs(installed, toolkit, old_python):
    check_client(installed, build_extension("client", CLIENT, "c++", old_python), toolkit)


@pytest.mark.large
@pytest.mark.parametrize(
    ("text", "error"),
    [
        (
            "from cuda cimport ccudart\ndef f(): ccudart.cudaStreamGetAttribute(NULL, "
            "<ccudart.cudaStreamAttrID>1, NULL)",
            "TypeError: C function .*cudaStreamGetAttribute has wrong signature",
        ),
        ("from cuda.nvrtc cimport nvrtcProgram", "ValueError: .* size changed"),
    ],
    ids=["signature", "class"],
)
def test_beyond_the_boundary_the_import_fails(installed, old_python, text, error):
    built = build_extension("beyond", text, "c++", old_python)
    failed = installed.run("import beyond", path=[built.path.parent], check=False)
    assert failed.returncode == 1
    assert re.match(error, failed.stderr.splitlines()[-1])
