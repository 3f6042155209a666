"""Stand-in libraries, and real wheels, for the tests of finding and loading."""

import sys

import pytest

from fakes.headers import CC
from support.cache import cached
from support.interpreters import run


@pytest.fixture
def make_library(tmp_path):
    """Compiles C into a library at a path under tmp_path."""

    def make(name, source, soname=None):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        flags = ["-shared", "-fPIC", f"-Wl,-soname,{soname or path.name}"]
        run(CC, *flags, "-x", "c", "-", "-o", path, input=source)
        return path

    return make


@pytest.fixture(scope="session")
def site_with():
    """A folder for the import path, with one of NVIDIA's wheels in it."""

    def site(requirement):
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--only-binary=:all:"]
        return cached("site", [requirement], lambda to: run(*pip, "--target", to, requirement))

    return site
