"""Fixtures for the tests on a real GPU."""

import json
import os
from pathlib import Path

import cuda.bindings
import pytest
from cuda.bindings import driver

from gpu import device
from gpu.library_plans import make_plans


@pytest.fixture
def context():
    """The primary context, made current through our package and not through NVIDIA's."""
    assert cuda.bindings.__generator__.startswith("cuda-bindgen"), cuda.bindings.__file__
    device.make_current()
    yield device.primary_context()
    device.make_current()
    device.check(driver.cuCtxSynchronize())


@pytest.fixture
def stream(context):
    created = device.check(driver.cuStreamCreate(driver.CUstream_flags.CU_STREAM_NON_BLOCKING))
    yield created
    device.check(driver.cuStreamDestroy(created))


@pytest.fixture
def values(context):
    """Device memory that holds COUNT ints, all zero."""
    memory = device.zeros()
    yield memory
    device.check(driver.cuMemFree(memory))


@pytest.fixture(scope="session")
def plans(tmp_path_factory):
    if file := os.environ.get("LIBRARY_PLANS"):
        return Path(file)
    (file := tmp_path_factory.mktemp("plans") / "plans.json").write_text(json.dumps(make_plans()))
    return file
