"""The snippets of the pages for Python users run as they are written."""

import re

import pytest

from gpu.device import in_a_process
from support.cache import ROOT

pytestmark = pytest.mark.gpu


def test_the_snippets_run_in_order(context):
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.S)
    code = "".join(snippets) + "print(text.decode(), *finished)"
    assert in_a_process(code) == "xxxx fill\n"


def test_the_nvml_snippet_runs(context):
    code = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "nvml.md").read_text(), re.S)[0]
    assert "NVIDIA" in in_a_process(code)
