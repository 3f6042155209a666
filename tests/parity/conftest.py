"""The two interpreters that the parity tests compare."""

from pathlib import Path

import pytest

from support import nvidia_python
from support.toolkit import toolkit_version

# NVIDIA's behaviour changes between patch releases. Other toolkits get their newest one.
REFERENCE_RELEASES = {(13, 0): "13.0.3"}


@pytest.fixture(scope="session")
def our_python(pytestconfig) -> Path:
    return Path(pytestconfig.getoption("our_python"))


@pytest.fixture(scope="session")
def their_release(pytestconfig, toolkit) -> str:
    major, minor = toolkit_version(toolkit)
    default = REFERENCE_RELEASES.get((major, minor), f"{major}.{minor}.*")
    return pytestconfig.getoption("nvidia_release") or default


@pytest.fixture(scope="session")
def their_python(their_release) -> Path:
    return nvidia_python(their_release)
