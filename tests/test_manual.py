"""The manual's examples run as they are written. CONTRIBUTING.md says how to mark a block."""

import ast
import os
import re
import sys

import pytest

from support import manual
from support.cache import TESTS
from support.interpreters import run

OTHER_LABELS = {"c", "console", "cpp", "cython", "sh", "text", "toml"}
OPTIONAL_MODULES = {"import torch": "torch", "import cublas": "cuda.bindings.checked.cublas"}
PROGRAMS = {
    page: code
    for page in manual.PAGES
    if (code := "".join(block.text for block in manual.read(page) if block.is_python))
}


def test_no_block_of_python_hides_under_another_label():
    hidden = [
        f"{page}:{block.line}"
        for page in manual.PAGES
        for block in manual.read(page)
        if not block.is_python
        and (
            block.label not in OTHER_LABELS
            or re.search(r"(?m)^(>>> |import \w|from \S+ import )", block.text)
        )
    ]
    assert hidden == []
    assert {"README.md", "docs/tutorial.md"} <= PROGRAMS.keys()


@pytest.mark.parametrize("gpu", ["fake", pytest.param("real", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("page", PROGRAMS)
def test_a_page_runs(page, gpu, tmp_path):
    for words, module in OPTIONAL_MODULES.items():
        if gpu == "real" and words in PROGRAMS[page]:
            pytest.importorskip(module)
    (tmp_path / "test_page.py").write_text(
        "from support import manual as _manual\n"
        f"_manual.run({page!r}, globals(), has_gpu={gpu == 'real'})\n"
        "def test_the_end_is_reached(): pass\n"
    )
    paths = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(TESTS)]))
    variables = os.environ | {"PYTHONPATH": paths, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "_cuda_bindings_pytest"]
    output = run(*command, cwd=tmp_path, env=variables, timeout=120)
    assert f" {PROGRAMS[page].count('def test_') + 1} passed" in output


def test_the_rules_by_example_settle_their_header(tmp_path):
    blocks, tool = manual.read("docs/libraries.md"), [sys.executable, "-m", "cuda_bindgen"]
    (tmp_path / "toy.h").write_text("".join(each.text for each in blocks if each.label == "c"))
    assert "4 functions, of which 3" in run(*tool, "init", "toy.h", cwd=tmp_path)
    with (tmp_path / "toy.toml").open("a") as rules:
        rules.writelines(each.text for each in blocks if each.label == "toml")
    run(*tool, "generate", "--strict", "--rules=toy.toml", "--out=source", cwd=tmp_path)
    stub = ast.parse((tmp_path / "source/my_toy/toy.pyi").read_text())
    calls = {
        f"{node.name}({', '.join(each.arg for each in node.args.args)})"
        for node in stub.body
        if isinstance(node, ast.FunctionDef) and re.match("toy(?!Create)", node.name)
    }
    page = (manual.ROOT / "docs/libraries.md").read_text()
    assert calls == set(re.findall(r"`(toy\w+\(.*?\))`", page))
