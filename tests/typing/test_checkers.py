"""The stubs agree with the built modules, and serve both mypy and pyright."""

import json
import sys
from pathlib import Path

import pytest

from support.cache import CACHE, ROOT, cached
from support.interpreters import run

HERE = Path(__file__).parent
EXAMPLES = sorted(ROOT.glob("examples/*.py"))
PYRIGHT = "pyright[nodejs]==1.1.414"


def test_the_stubs_agree_with_the_modules(tmp_path):
    settings = tmp_path / "mypy.ini"
    unmarked = "cuda.pathfinder.*,_cuda_bindings_namespace"  # These have no py.typed.
    settings.write_text(f"[mypy]\n[mypy-{unmarked}]\nignore_missing_imports = true\n")
    options = ["--concise", "--mypy-config-file", settings]
    options += ["--allowlist", HERE / "stubtest_allowlist.txt"]
    assert run(sys.executable, "-m", "mypy.stubtest", *options, "cuda.bindings", cwd=tmp_path) == ""


def test_mypy_passes_the_examples_and_flags_each_mistake():
    options = ["--strict", "--enable-error-code=deprecated", f"--cache-dir={CACHE / 'mypy'}"]
    files = [*EXAMPLES, HERE / "usage.py"]
    output = run(sys.executable, "-m", "mypy", *options, *files, cwd=ROOT / "examples")
    assert f"no issues found in {len(files)} source files" in output


@pytest.fixture
def pyright():
    """In an environment of its own, because it brings Node.js."""

    def install(folder):
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        run(sys.executable, "-m", "pip", "--python", folder / "bin" / "python", "install", PYRIGHT)

    return cached("pyright", [sys.version, PYRIGHT], install) / "bin" / "pyright"


def test_pyright_passes_the_examples_and_flags_each_mistake(pyright, tmp_path):
    settings = tmp_path / "pyrightconfig.json"
    rules = {"typeCheckingMode": "strict", "reportUnnecessaryTypeIgnoreComment": "error"}
    rules["reportMissingModuleSource"] = "none"  # The modules are compiled.
    settings.write_text(json.dumps({**rules, "extraPaths": [str(ROOT / "examples")]}))
    files = [*EXAMPLES, HERE / "usage.py"]
    # With --outputjson, the launcher does not look online for a newer release.
    options = ["--outputjson", "--project", settings, "--pythonpath", sys.executable]
    report = json.loads(run(pyright, *options, *files))
    assert report["generalDiagnostics"] == []
    assert report["summary"]["filesAnalyzed"] == len(files)
