"""Compiles Cython extensions against the .pxd files that an interpreter has."""

import hashlib
import importlib.util
import os
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import Cython

from support.cache import cached
from support.interpreters import run
from support.toolkit import find_toolkit, include_folders

_COMPILERS = {"c": os.environ.get("CC", "cc"), "c++": os.environ.get("CXX", "c++")}

# `python -m cython` would put the folder that really holds Cython, and our package, on the path.
_CYTHON = ["-c", "from Cython.Compiler.Main import main; main(command_line=True)", "-3"]


class BuildError(AssertionError):
    pass


@dataclass(frozen=True)
class Extension:
    path: Path
    log: str  # All that Cython and the compiler printed.

    @property
    def environment(self) -> dict[str, str]:
        """The variables under which a new process imports it."""
        return {"PYTHONPATH": str(self.path.parent)}

    def load(self):
        spec = importlib.util.spec_from_file_location(self.path.stem, self.path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


def site_packages(python: Path | str) -> Path:
    return Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('platlib'))").strip())


def _only_cython() -> Path:
    """Lends Cython to another environment, without the package that lies beside it."""
    source = Path(Cython.__file__).parent

    def link(folder):
        for name in ("Cython", "cython.py"):
            (folder / name).symlink_to(source.with_name(name))

    return cached("cython", [source], link)


def build_extension(
    name: str, text: str, language="c", python=sys.executable, toolkits: Sequence[Path] = ()
) -> Extension:
    includes = [
        sysconfig.get_path("include"),
        *(
            include_folders(find_toolkit())
            if not toolkits
            else (each / "include" for each in toolkits)
        ),
    ]
    package = (site_packages(python) / "cuda").resolve()
    env = {**os.environ, "PYTHONPATH": str(_only_cython())}

    def make(folder):
        (folder / f"{name}.pyx").write_text(text)
        is_cpp = language == "c++"
        output = f"{name}.cpp" if is_cpp else f"{name}.c"
        translate = [python, *_CYTHON, "--depfile", *["--cplus"] * is_cpp, f"{name}.pyx"]
        compile_ = [_COMPILERS[language], "-shared", "-fPIC", "-Wall", output, "-o", f"{name}.so"]
        log = ""
        for command in (translate, compile_ + [f"-isystem{each}" for each in includes]):
            done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
            log += done.stdout + done.stderr
            if done.returncode != 0:
                raise BuildError(log)
        for word in (folder / f"{output}.dep").read_text().split():
            assert "/cuda/" not in word or package in (folder / word).resolve().parents, word
        (folder / "log").write_text(log)

    declarations = sorted([*package.rglob("*.px[di]"), *package.parent.glob("my_*/*.pxd")])
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in declarations)).hexdigest()
    inputs = [
        text,
        language,
        digest,
        includes,
        _COMPILERS,
        _CYTHON,
        Cython.__version__,
        sys.version,
    ]
    folder = cached(f"extension-{name}", inputs, make)
    return Extension(folder / f"{name}.so", (folder / "log").read_text())
