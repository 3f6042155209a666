"""Notebooks: code cells change, and no other byte of the JSON does."""

import json

import pytest

DRIVER = "cuda.cuda is now cuda.bindings.driver"


def notebook(*sources, as_lines=True, language="python", **layout):
    decoy = ["from cuda import cuda \N{GRINNING FACE}"]
    cells = [{"cell_type": "markdown", "source": decoy}] + [
        {
            "cell_type": "code",
            "outputs": [{"text": decoy}],
            "source": source.splitlines(keepends=True) if as_lines else source,
        }
        for source in sources
    ]
    document = {"cells": cells, "metadata": {"kernelspec": {"language": language}}, "nbformat": 4}
    return json.dumps(document, **layout)


@pytest.mark.parametrize(
    "layout", [{"indent": 1, "ensure_ascii": False}, {"indent": "\t"}, {"as_lines": False}]
)
def test_layout_stays(rewrite, layout):
    first = '"é\N{GRINNING FACE}\\n"\n'
    before = notebook("", f"{first}from cuda import (\n  nvrtc,\n  core,\n)\nf()", **layout)
    after = f"{first}from cuda import (\n  core,\n)\nfrom cuda.bindings import (\n  nvrtc,\n)\nf()"
    assert rewrite("a.ipynb", before) == (notebook("", after, **layout), [])


@pytest.mark.parametrize(
    "cell",
    [
        "NAME.f()",
        "%matplotlib inline\n!echo it's (\\\n  fine\nfiles = !ls\npip install a\nNAME.f()",
        "if a:\n    %time NAME.f()\n    !ls",
        "t = %timeit -o -n 10 -r3 NAME.f()",
        "%%time\nNAME.f()",
        "%%capture out\n%time NAME.f()",
        "NAME.f?\n??NAME.g",
        "a = (1\n% NAME.b\n!= 2)",
        "await NAME.f()",
        "\n    if a:\n        NAME.f()\n    !ls",
        "    # why\nif a:\n    NAME.f()",
        ">>> if a:\n...     NAME.f()",
        "a: list = !ls\n>>> NAME.f()",
        "In [1]: if a:\n   ...:     NAME.f()",
        "%time for a in b: NAME.f()",
        "  %%timeit -n 3 a = NAME.f()\n  NAME.g(a)",
        "%time a = f(1\n% NAME.b)",
        "cd ..\nmkdir cuda_out\nrm -rf ./a/\ncd ~\nNAME.f()",
        "a['b'] = !ls\n*a*?\n%time !ls\nNAME.f()",
        "time -= NAME.b\nrun if d else NAME.e\nmatch a:\n case b: NAME.f()",
        "a = '''\n!it's\n''' + NAME.b",
    ],
)
def test_import_serves_later_cells(rewrite, cell):
    before, after = (
        notebook(f"import {name}", cell.replace("NAME", name), indent=1)
        for name in ("cuda.cudart", "cuda.bindings.runtime")
    )
    assert rewrite("a.ipynb", before) == (after, [])


@pytest.mark.parametrize("margin", ["    ", ">>> "])
def test_a_split_import_keeps_the_cells_margin(rewrite, margin):
    before = notebook(f"{margin}from cuda import core, nvrtc\n{margin}f()", indent=1)
    lines = ["from cuda import core", "from cuda.bindings import nvrtc", "f()"]
    after = notebook("\n".join(margin + line for line in lines), indent=1)
    assert rewrite("a.ipynb", before) == (after, [])


@pytest.mark.parametrize("magic", ["%%cython -a --cplus", "%%writefile -a kernel.pyx"])
def test_cython_cell_has_its_own_names(rewrite, magic):
    before, after = (
        notebook("from numba import cuda", f"{magic}\ncimport {name}\ncdef {name}.A a", indent=1)
        for name in ("cuda.ccuda", "cuda.bindings.cydriver")
    )
    assert rewrite("a.ipynb", before) == (after, [])


def test_notes_name_the_cell(rewrite):
    text = notebook("a = 1\n!python -c 'import cuda.cuda'", "%%bash\npython -m cuda.cuda")
    assert rewrite("a.ipynb", text) == (
        text,
        [f"1: note: cell {cell}, line 2: in a magic: {DRIVER}" for cell in (2, 3)],
    )


@pytest.mark.parametrize(("cell", "level"), [("cuda.cuda.f(", "error"), ("f(", "note")])
def test_a_broken_cell_costs_only_itself(rewrite, cell, level):
    told = (
        f"1: {level}: cell 3, line 1: does not parse, left as it is: unexpected EOF while parsing"
    )
    after = notebook("import cuda.bindings.driver", cell)
    assert rewrite("a.ipynb", notebook("import cuda.cuda", cell)) == (after, [told])


@pytest.mark.parametrize("language", ["", None, "ipython", "Python 3"])
def test_a_kernel_that_may_be_python_is_read(rewrite, language):
    before, after = (
        notebook(f"import {name}", language=language)
        for name in ("cuda.cuda", "cuda.bindings.driver")
    )
    assert rewrite("a.ipynb", before) == (after, [])


def test_other_kernel_is_left_alone(rewrite):
    text = notebook("import cuda.cuda", language="scala")
    assert rewrite("a.ipynb", text) == (text, [])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('{"cuda"', "Expecting ':' delimiter"),
        ('["cuda"]', "not a notebook of format 4"),
        ('{"cells": [{"cell_type": "cuda"}]}', "cell 1 has an unknown type"),
    ],
)
def test_broken_notebook(rewrite, text, reason):
    note = f"1: error: does not parse, left as it is: {reason}"
    assert rewrite("a.ipynb", text) == (text, [note])
