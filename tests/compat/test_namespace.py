"""The start-up hook, damaged installations, and files that shadow ours."""

import shutil
import sysconfig

import pytest

OLD_EXTENSION = "cudart" + sysconfig.get_config_var("EXT_SUFFIX")
HOOK = "_cuda_bindings_namespace.pth"


@pytest.fixture
def stage():
    return "visible"


def test_start_up_imports_and_prints_nothing(scratch):
    code = "import sys; print(sorted(sys.modules))"
    with_hook = scratch.run(code)
    (scratch.site / HOOK).unlink()
    assert (with_hook.stdout, with_hook.stderr) == (scratch.run(code).stdout, "")


def test_hook_may_run_again(installed):
    installed.run(f"import site; site.addsitedir('{installed.site}'); from cuda import __version__")


def test_without_the_hook_the_bindings_supply_the_version(scratch):
    (scratch.site / HOOK).unlink()
    done = scratch.run("import cuda.bindings; assert cuda.__version__ == cuda.bindings.__version__")
    assert "cuda.__version__ is deprecated" in done.stderr


@pytest.mark.parametrize("gone", ["_cuda_bindings_namespace.py", "cuda/bindings"])
def test_partial_uninstall_is_harmless(scratch, gone):
    path = scratch.site / gone
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    code = "import cuda.pathfinder; assert not hasattr(cuda, '__version__')"
    assert scratch.run(code, "-W", "error").stderr == ""


def test_hook_without_any_cuda_package(scratch):
    shutil.rmtree(scratch.site / "cuda")
    failed = scratch.run("import cuda", check=False)
    assert failed.stderr.endswith("ModuleNotFoundError: No module named 'cuda'\n")


@pytest.mark.parametrize("file", ["cuda.py", "cuda/__init__.py"])
def test_a_users_own_cuda_is_left_alone(installed, tmp_path, file):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("mine = True\n")
    code = "import cuda; assert cuda.mine and not hasattr(cuda, '__version__')"
    installed.run(code, "-W", "error", path=[tmp_path])


@pytest.mark.parametrize(
    ("stage", "hook"), [("visible", True), ("visible", False), ("removed", False)]
)
@pytest.mark.parametrize("file", ["__init__.py", OLD_EXTENSION])
def test_leftover_beside_ours_is_reported_once(scratch, file, hook):
    (scratch.site / "cuda" / file).touch()
    if not hook:
        (scratch.site / HOOK).unlink(missing_ok=True)
    report = scratch.run("import cuda.bindings.driver", "-W", "always").stderr
    assert report.startswith("<string>:1: RuntimeWarning: Files of an old cuda-python")
    assert f"{scratch.site / 'cuda'} shadow cuda-bindings: {file}." in report
    assert "pip uninstall cuda-python" in report
    assert report.count("RuntimeWarning") == 1


def test_old_package_that_hides_ours_is_reported(installed, tmp_path):
    (tmp_path / "cuda").mkdir()
    for name in ("__init__.py", OLD_EXTENSION):
        (tmp_path / "cuda" / name).touch()
    failed = installed.run("import cuda.bindings", path=[tmp_path], check=False)
    assert (
        f"{tmp_path / 'cuda'} shadow cuda-bindings: __init__.py, {OLD_EXTENSION}" in failed.stderr
    )


def test_what_shadows_nothing_is_not_reported(scratch, tmp_path):
    (tmp_path / "cuda").mkdir()
    (tmp_path / "cuda" / OLD_EXTENSION).touch()
    later_on_the_path = f"import sys; sys.path.append('{tmp_path}'); import cuda.bindings"
    scratch.run(later_on_the_path, "-W", "error")
    emulation = "__path__ = __import__('pkgutil').extend_path(__path__, __name__)\n"
    (scratch.site / "cuda" / "__init__.py").write_text(emulation)
    scratch.run("import cuda.bindings", "-W", "error")
