"""Runs `cuda-bindgen migrate` in a scratch folder, as the command line does."""

import argparse
from pathlib import Path
from typing import NamedTuple

import pytest

from cuda_bindgen import libraries
from cuda_bindgen import migrate as command
from cuda_bindgen.diff.describe import describe
from cuda_bindgen_compat.api import snapshot
from cuda_bindgen_compat.upgrade.releases import Upgrade


class Result(NamedTuple):
    status: int
    output: bytes
    messages: list[str]


@pytest.fixture(scope="session")
def upgrade():
    """From CUDA 12.9 to 13.0."""
    planned = [libraries.plan_toolkit(release) for release in ("12.9", "13.0")]
    return Upgrade(*(describe(each.toolkit.version, each.plans) for each in planned))


@pytest.fixture(scope="session")
def sides(upgrade, tmp_path_factory):
    """The same two releases, as files."""
    paths = [tmp_path_factory.mktemp("side") / snapshot.FILE_NAME for _ in range(2)]
    for path, side in zip(paths, (upgrade.old, upgrade.new), strict=True):
        path.write_bytes(snapshot.encode(side))
    return [str(path) for path in paths]


@pytest.fixture
def migrate(tmp_path, monkeypatch, capsysbinary):
    monkeypatch.chdir(tmp_path)
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)

    def run(*arguments: str) -> Result:
        status = command.run(parser.parse_args(arguments))
        output, messages = capsysbinary.readouterr()
        return Result(status, output, messages.decode().splitlines())

    return run


@pytest.fixture
def rewrite(migrate):
    """Gives a file's new text and the notes on it, and checks that a second run is idle."""

    def run(name: str, text: str) -> tuple[str, list[str]]:
        Path(name).write_bytes(text.encode())
        messages = migrate(name).messages[:-1]
        after = Path(name).read_bytes()
        migrate(name)
        assert Path(name).read_bytes() == after
        notes = [line for line in messages if line != f"{name}: changed"]
        return after.decode(), [line.removeprefix(f"{name}:") for line in notes]

    return run
