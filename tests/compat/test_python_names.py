"""The legacy names as Python programs meet them, at each stage."""

import importlib.metadata
import re

import pytest
from cuda.bindings._version import __legacy_stage__

from cuda_bindgen_compat.legacy import stages
from support import run_python

CATEGORIES = {"deprecated": "DeprecationWarning", "visible": "UserWarning"}
MODULES = {"cuda": "driver", "cudart": "runtime", "nvrtc": "nvrtc"}


def warnings_in(done):
    return re.findall(r"^(\S+):(\d+): (\w+Warning): (.*)", done.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    ("statement", "old", "new"),
    [
        ("import cuda.cuda", "cuda", "driver"),
        ("import cuda.cudart as rt", "cudart", "runtime"),
        ("from cuda import nvrtc", "nvrtc", "nvrtc"),
        ("from cuda import cuda as cu", "cuda", "driver"),
        ("from cuda.cudart import cudaMalloc", "cudart", "runtime"),
        ("from cuda.nvrtc import *", "nvrtc", "nvrtc"),
        ("__import__('cuda.cuda')", "cuda", "driver"),
        ("import importlib; importlib.import_module('cuda.cudart')", "cudart", "runtime"),
        ("import pkgutil; pkgutil.resolve_name('cuda.nvrtc:nvrtcVersion')", "nvrtc", "nvrtc"),
        (r"import pickle; pickle.loads(b'ccuda.cuda\nCUresult\n.')", "cuda", "driver"),
        ("import cuda; cuda.__version__", "__version__", "__version__"),
        ("from cuda import __version__", "__version__", "__version__"),
    ],
)
def test_one_warning_at_the_users_line(installed, stage, statement, old, new):
    done = installed.run(f"pass\n{statement}\n{statement}", "-W", "always")
    [(file, line, category, message)] = warnings_in(done)
    assert (file, line, category) == ("<string>", "2", CATEGORIES[stage])
    assert message.startswith(f"cuda.{old} is deprecated")
    assert f"use cuda.bindings.{new}." in message
    assert "cuda-bindgen migrate" in message


def test_only_the_visible_stage_warns_by_default_inside_a_library(installed, stage, tmp_path):
    (tmp_path / "library.py").write_text("from cuda import cuda, cudart\n")
    places = [each[:2] for each in warnings_in(installed.run("import library", path=[tmp_path]))]
    assert places == ([(str(tmp_path / "library.py"), "1")] * 2 if stage == "visible" else [])


@pytest.mark.parametrize("statement", ["import cuda.cuda", "from cuda import __version__"])
def test_documented_filters(installed, stage, statement):
    code = "import warnings\nwarnings.filterwarnings('{}', r'cuda\\.\\w+ is deprecated')\n"
    assert installed.run(code.format("ignore") + statement).stderr == ""
    failed = installed.run(code.format("error") + statement, check=False)
    assert failed.stderr.splitlines()[-1].startswith(f"{CATEGORIES[stage]}: cuda.")


def test_old_and_new_names_give_the_same_objects(installed):
    installed.run(rf"""
        import pickle, cuda, cuda.bindings
        from importlib import import_module

        for old, new in {MODULES}.items():
            assert import_module("cuda." + old) is import_module("cuda.bindings." + new)
            assert getattr(cuda, old) is getattr(cuda.bindings, new)
        assert cuda.__version__ == cuda.bindings.__version__
        assert "cuTensorMapEncodeTiled" in dir(cuda.cuda)

        from cuda.cuda import *
        assert cuTensorMapEncodeIm2col is cuda.bindings.driver.cuTensorMapEncodeIm2col
        member = pickle.loads(b"ccuda.cuda\nCUresult\n(I2\ntR.")
        assert member is cuda.bindings.driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY
    """)


@pytest.mark.parametrize("stage", [*CATEGORIES, "removed"])
def test_new_names_are_quiet_and_cuda_is_a_plain_namespace(installed, stage, tmp_path):
    (tmp_path / "cuda" / "core").mkdir(parents=True)
    (tmp_path / "cuda" / "core" / "__init__.py").touch()
    code = f"""
        import inspect, cuda.core, cuda.pathfinder
        from cuda.bindings import _version, cydriver, driver, nvrtc, runtime

        assert _version.__legacy_stage__ == {stage!r}
        assert cuda.__file__ is None and "NamespaceLoader" in repr(cuda.__spec__.loader)
        assert not hasattr(cuda, "other") and inspect.getmembers(cuda)
    """
    assert installed.run(code, "-W", "error", path=[tmp_path]).stderr == ""


@pytest.mark.parametrize("stage", ["removed"])
def test_removed_names_do_not_exist(installed):
    installed.run("""
        import cuda.bindings, importlib.util

        for name in ("cuda", "cudart", "nvrtc", "ccuda", "ccudart", "cnvrtc"):
            assert importlib.util.find_spec("cuda." + name) is None
        assert not hasattr(cuda, "__version__")
    """)
    assert not list(installed.site.glob("*.pth"))
    assert re.search("Legacy names: removed .*--legacy visible", installed.summary)


@pytest.mark.parametrize(
    ("stage", "outlook"),
    [
        ("deprecated", "next stage, `visible`"),
        ("visible", "next stage, `removed`"),
        ("removed", "no next stage"),
    ],
)
def test_release_notes(installed, stage, outlook):
    notes = (installed.site / "cuda/bindings/RELEASE_NOTES.md").read_text()
    assert f"at the stage `{stage}`" in notes
    assert outlook in notes


@pytest.mark.parametrize(
    ("version", "default"),
    [((12, 9), "deprecated"), ((13, 0), "visible"), ((13, 1), "removed"), ((14, 0), "removed")],
)
def test_default_stage(version, default):
    assert stages.default(*version) == default


def test_the_wheel_holds_what_its_stage_needs(installations):
    def names(files):
        return {str(file) for file in files if file.suffix in (".py", ".pth", ".pxd", ".md")}

    site = installations[__legacy_stage__].site
    ours = (file.relative_to(site) for file in site.rglob("*") if "pathfinder" not in file.parts)
    assert names(ours) == names(importlib.metadata.files("cuda-bindings"))
    found = run_python("import cuda; print(hasattr(cuda, '__version__'))")
    assert found.strip() == str(__legacy_stage__ != "removed")
