"""The fixture `fake_gpu`. pytest imports this in every run, so it stands outside the package."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from cuda.bindings.testing import FakeGPU


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "fake_gpu(**settings): FakeGPU's arguments for the fixture")


@pytest.fixture
def fake_gpu(request: pytest.FixtureRequest) -> "Iterator[FakeGPU]":
    """A FakeGPU for this test. Set it up with a mark, as in @pytest.mark.fake_gpu(devices=2)."""
    from cuda.bindings.testing import FakeGPU

    mark = request.node.get_closest_marker("fake_gpu")
    with FakeGPU(*mark.args, **mark.kwargs) if mark else FakeGPU() as gpu:
        yield gpu
