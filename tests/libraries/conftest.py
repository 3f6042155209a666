"""The modules of a package of one's own, each on a fake library."""

import importlib
import sys

import pytest

from fakes import Fake
from fakes.build import build_library
from support.own_package import built, include_folders


@pytest.fixture(scope="session")
def load():
    """Gives a module and the fake that it calls."""
    site = str(built() / "site")
    sys.path.append(site)

    def load(module, soname="", header=""):
        folders = include_folders()
        paths = [folder / header for folder in folders if (folder / header).is_file()]
        fake = Fake(build_library(soname, paths[0], folders=folders)) if soname else None
        return importlib.import_module(f"my_curand.{module}"), fake

    yield load
    sys.path.remove(site)
