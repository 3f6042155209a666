"""An installed package for each stage of the legacy names."""

import importlib.metadata
import os
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.cache import cached
from support.extensions import site_packages
from support.interpreters import run
from support.shared_cudart import installed_package


@dataclass(frozen=True)
class Installation:
    folder: Path

    @property
    def python(self) -> Path:
        return self.folder / "bin" / "python"

    @property
    def site(self) -> Path:
        return next(self.folder.glob("lib/python*/site-packages"))

    @property
    def summary(self) -> str:
        return (self.folder / "summary").read_text()

    def run(self, code, *options, path=(), check=True) -> subprocess.CompletedProcess:
        env = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, path))}
        command = [self.python, *options, "-c", textwrap.dedent(code)]
        done = subprocess.run(command, env=env, capture_output=True, text=True, cwd=self.folder)
        assert done.returncode == 0 or not check, done.stderr
        return done


def make_environment(folder: Path) -> Installation:
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    return Installation(folder)


def install(stage: str, toolkit: Path) -> Installation:
    """The stage's generated files, with the installed extension modules: no stage alters those."""
    package = installed_package()

    def make(folder):
        site, source = make_environment(folder).site, folder / "source"
        generate = [sys.executable, "-m", "cuda_bindgen", "generate", "--toolkit", toolkit]
        (folder / "summary").write_text(run(*generate, "--legacy", stage, "--out", source))
        shutil.copytree(source / "cuda", site / "cuda", ignore=shutil.ignore_patterns("*.pyx"))
        for file in source.glob("_cuda_bindings*"):
            shutil.copy(file, site)
        for module in package.rglob("*.so"):
            (site / module.relative_to(package.parents[1])).symlink_to(module)
        (site / "cuda" / "pathfinder").symlink_to(site_packages(sys.executable) / "cuda/pathfinder")

    records = [
        importlib.metadata.distribution(name).read_text("RECORD")
        for name in ("cuda-bindgen", "cuda-bindings")
    ]
    return Installation(cached(f"legacy-{stage}", [toolkit, package, records], make))


@pytest.fixture(scope="session")
def installations(toolkit):
    return {stage: install(stage, toolkit) for stage in ("deprecated", "visible", "removed")}


@pytest.fixture(params=["deprecated", "visible"])
def stage(request):
    """Each stage that has the legacy names."""
    return request.param


@pytest.fixture
def installed(installations, stage):
    return installations[stage]


@pytest.fixture
def scratch(installed, tmp_path):
    """A copy of the installation, for a test to damage."""
    copy = make_environment(tmp_path / "environment")
    shutil.copytree(installed.site, copy.site, symlinks=True, dirs_exist_ok=True)
    return copy
