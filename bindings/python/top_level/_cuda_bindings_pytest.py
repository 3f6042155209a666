"""The fixture `fake_gpu`. pytest imports this in every run, so it stands outside the package."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from cuda.bindings.testing import FakeGPU


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "fake_gpu(**settings): FakeGPU's arguments for the fixture")


def pytest_itemcollected(item: pytest.Item) -> None:
    """The mark is enough, for a test that has no use for the object."""
    is_marked = item.get_closest_marker("fake_gpu")
    if isinstance(item, pytest.Function) and is_marked and "fake_gpu" not in item.fixturenames:
        item.fixturenames.append("fake_gpu")


@pytest.fixture
def fake_gpu(request: pytest.FixtureRequest) -> "Iterator[FakeGPU]":
    """A FakeGPU for this test. Set it up with a mark, as in @pytest.mark.fake_gpu(devices=2)."""
    from cuda.bindings.testing import FakeGPU

    settings: dict[str, Any] = {}
    for mark in request.node.iter_markers("fake_gpu"):  # From the closest on.
        settings = dict(zip(["devices"], mark.args, strict=False), **mark.kwargs) | settings
    with FakeGPU(**settings) as gpu:
        yield gpu
