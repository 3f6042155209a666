"""The modules of a package of one's own, each on a fake library."""

import functools
import importlib
import sys

import pytest

from fakes import Fake
from fakes.build import build_library
from support.own_package import built, include_folders
from tma.producers import Exchanged


@pytest.fixture(scope="session")
def load():
    """Gives a module and the fake that it calls."""
    site = str(built() / "site")
    sys.path.append(site)

    @functools.cache
    def load(module, soname="", header=""):
        folders = include_folders()
        paths = [folder / header for folder in folders if (folder / header).is_file()]
        fake = Fake(build_library(soname, paths[0], folders=folders)) if soname else None
        return importlib.import_module(f"my_curand.{module}"), fake

    yield load
    sys.path.remove(site)


@pytest.fixture
def algebra(load, fake_driver):
    module, fake = load("algebra", "libalgebra.so.1", "algebra.h")
    with fake:
        yield module, fake


@pytest.fixture
def catch_up(algebra):
    """Makes calls that hold nothing, until the package has looked at all that its streams hold."""
    toy, fake = algebra

    def catch_up():
        fake.on("toyGetStream", stream=Exchanged.current_stream)
        for _ in range(200):
            toy.toyNorm(0, 1, 1, Exchanged((1,)), 1)

    return catch_up
