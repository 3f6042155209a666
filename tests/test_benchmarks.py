"""The benchmark runs, and reports each case. How fast anything is, is not tested."""

import json
import sys
from xml.etree import ElementTree

import pytest

from support.cache import ROOT
from support.interpreters import run


@pytest.mark.large
def test_a_short_run_gives_tables_figures_and_a_chart(tmp_path):
    figures, chart = tmp_path / "figures.json", tmp_path / "chart.svg"
    options = ["--rounds", "1", "--no-build", "--json", figures, "--chart", chart]
    output = run(sys.executable, ROOT / "benchmarks" / "run.py", *options)

    calls = json.loads(figures.read_text())["tables"]["calls"]
    assert len(calls) == 12
    labels = {element.text for element in ElementTree.parse(chart).iter()}
    for name, row in calls.items():
        assert row.keys() == {"c", "checked", "ours", "nvidia"}
        assert f"| {name} |" in output
        assert name in labels
    assert json.loads(figures.read_text())["tables"]["threaded"].keys() == calls.keys()
    nvml = json.loads(figures.read_text())["tables"]["nvml"]
    assert [row.keys() for row in nvml.values()] == [{"ours", "nvidia", "pynvml"}] * 6
